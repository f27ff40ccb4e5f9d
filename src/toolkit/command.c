#include "toolkit/command.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int ks_refuse(const ks_error *error) {
  ks_say("%s", error->text);
  return KS_EXIT_BAD_INPUT;
}

int ks_finish_with(ks_buffer *text) {
  bool written = ks_write_all(STDOUT_FILENO, text->bytes, text->size) || errno == EPIPE;
  if (!written) ks_say("cannot write to standard output: %s", strerror(errno));
  ks_buffer_free(text);
  return written ? KS_EXIT_OK : KS_EXIT_BAD_INPUT;
}

int ks_finish_into(ks_buffer *text, const char *path) {
  if (!*path) return ks_finish_with(text);
  ks_error error;
  bool written = ks_file_write(path, text, &error);
  ks_buffer_free(text);
  return written ? KS_EXIT_OK : ks_refuse(&error);
}
