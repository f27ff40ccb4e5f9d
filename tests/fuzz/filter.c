// A file of kernel patterns, up to where PCRE2 takes over.
#include "fuzz.h"

#include "base/buffer.h"
#include "tools/filter/pattern_file.h"

#include <string.h>

static void take(const char *path, int line, const char *pattern) {
  REQUIRE(line > 0 && *pattern && !strpbrk(pattern, "\r\n"));
}

void fuzz_one(const ks_buffer *input) {
  ks_error error;
  ks_pattern_file_read(fuzz_file_with(input), take, &error);
}
