#include "base/lines.h"

#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 20 };

// False at the end of the file. A line that is too long or holds a NUL is cut short there.
static bool read_line(FILE *file, char *line, bool *is_text) {
  size_t length = 0;
  int byte;
  while ((byte = getc_unlocked(file)) > 0 && byte != '\n' && length < LONGEST_LINE)
    line[length++] = (char)byte;
  *is_text = byte == EOF || byte == '\n';
  bool has_line = byte != EOF || length > 0;
  while (length > 0 && strchr(" \t\r", line[length - 1])) length--;
  line[length] = '\0';
  return has_line;
}

bool ks_file_each_line(const char *path, ks_line_taker *take, void *context, ks_error *error) {
  char *line = ks_zeroed(LONGEST_LINE + 1, 1);
  FILE *file = fopen(path, "re");
  bool good = true, is_text;
  for (size_t number = 1; good && file && read_line(file, line, &is_text); number++) {
    size_t skipped = number == 1 ? ks_order_mark_size(line) : 0;
    good = is_text ? take(context, line + skipped, error)
                   : KS_FAIL(error, "this is not UTF-8 text in lines of up to a megabyte");
    if (!good) ks_error_set(error, "%s, line %zu: %s", ks_path_shown(path), number, error->text);
  }
  if (good && (!file || ferror(file)))
    good = KS_FAIL(error, "cannot read %s: %s", ks_path_shown(path), strerror(errno));
  if (file) fclose(file);
  free(line);
  return good;
}
