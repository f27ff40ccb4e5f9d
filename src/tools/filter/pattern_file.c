#include "tools/filter/pattern_file.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

enum { LARGEST_FILE_IN_MEBIBYTES = 16 };

static void take_lines(const char *path, const char *text, ks_pattern_taker *take) {
  text += ks_order_mark_size(text);
  for (int line = 1; *text; line++) {
    size_t length = strcspn(text, "\r\n\f"), kept = length;
    while (kept > 0 && strchr(" \t", text[kept - 1]) && (kept < 2 || text[kept - 2] != '\\'))
      kept--;
    if (kept > 0) take(path, line, ks_intern_bytes(text, kept));
    text += length;
    text += ks_starts_with(text, "\r\n") ? 2 : *text != '\0';
  }
}

bool ks_pattern_file_read(const char *path, ks_pattern_taker *take, ks_error *error) {
  ks_buffer content = {0};
  bool is_good = ks_file_read_whole(path, LARGEST_FILE_IN_MEBIBYTES, &content, error);
  if (is_good && strlen(ks_buffer_text(&content)) < content.size)
    is_good =
        KS_FAIL(error, "%s has zero bytes, as UTF-16 does; save it as UTF-8", ks_path_shown(path));
  if (is_good) take_lines(path, ks_buffer_text(&content), take);
  ks_buffer_free(&content);
  return is_good;
}
