#include "../fuzz.h"

#include "base/file.h"
#include "base/path.h"
#include "base/printable.h"

#include <string.h>

static void check_plot(const char *path) {
  ks_buffer svg = {0};
  ks_error error;
  REQUIRE(ks_file_read(path, SIZE_MAX, &svg, &error) && ks_utf8_is_valid(svg.bytes));
  for (const char *tag = svg.bytes; (tag = strchr(tag, '<')); tag++) {
    size_t length = strcspn(tag, ">");
    REQUIRE(!memmem(tag, length, "nan", 3) && !memmem(tag, length, "inf", 3));
  }
  ks_buffer_free(&svg);
}

void fuzz_check_plots(void) {
  ks_strings plots = ks_folder_list(".", "", ".svg");
  KS_EACH (path, plots) check_plot(*path);
  free(plots.at);
}
