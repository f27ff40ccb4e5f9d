// Text files that people may have typed or saved again: a byte order mark, CRLF and blanks at the
// end of a line make no difference.
#pragma once
#include "base/diagnostics.h"

typedef bool ks_line_taker(void *context, const char *line, ks_error *error);

// Stops at the first line that is refused, and adds its place to the error.
bool ks_file_each_line(const char *path, ks_line_taker *take, void *context, ks_error *error);
