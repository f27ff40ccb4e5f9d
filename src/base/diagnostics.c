#include "base/diagnostics.h"

#include "base/file.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void ks_error_set(ks_error *error, const char *format, ...) {
  ks_error fresh; // the old text may be one of the arguments
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
  va_end(arguments);
  *error = fresh;
}

void ks_say(const char *format, ...) {
  int program_errno = errno;
  char line[2048] = "kscope: ";
  size_t length = strlen(line);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + length, sizeof line - length - 1, format, arguments);
  va_end(arguments);
  // Messages quote labels and paths, which must not steer the terminal.
  for (; line[length]; length++)
    if ((unsigned char)line[length] < ' ' || line[length] == 0x7f) line[length] = '?';
  line[length++] = '\n';
  ks_write_all(STDERR_FILENO, line, length);
  errno = program_errno;
}
