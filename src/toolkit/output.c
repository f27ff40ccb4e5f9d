#include "toolkit/output.h"

#include "base/file.h"
#include "report/csv.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { ONE_SCREEN_OF_ROWS = 20 };

static size_t terminal_width(int descriptor) {
  if (descriptor < 0) return 0;
  const char *columns = getenv("COLUMNS");
  long width = columns ? strtol(columns, NULL, 10) : 0;
  struct winsize size;
  if (width <= 0 && ioctl(descriptor, TIOCGWINSZ, &size) == 0) width = size.ws_col;
  return width > 0 ? (size_t)width : 0;
}

bool ks_takes_escapes(int descriptor) {
  const char *type = getenv("TERM");
  return isatty(descriptor) && !(type && strcmp(type, "dumb") == 0);
}

static bool terminal_has_color(int descriptor) {
  const char *no_color = getenv("NO_COLOR");
  return ks_takes_escapes(descriptor) && !(no_color && *no_color);
}

ks_style ks_style_for(const ks_options *options, ks_layout *layout, int descriptor) {
  bool fits_one_screen = (layout == ks_report_text || layout == ks_report_tree) &&
                         !options->given[KS_OPTION_threshold] && !options->given[KS_OPTION_rows];
  return (ks_style){.threshold = options->threshold,
                    .rows = fits_one_screen ? ONE_SCREEN_OF_ROWS : (size_t)options->rows,
                    .width = options->given[KS_OPTION_width] ? (size_t)options->width
                                                             : terminal_width(descriptor),
                    .color = options->color == KS_COLOR_AUTO ? terminal_has_color(descriptor)
                                                             : options->color == KS_COLOR_ALWAYS,
                    .full_names = options->full_names,
                    .is_brief = fits_one_screen,
                    .per = options->per,
                    .table = options->table,
                    .source = options->source};
}

void ks_print(int descriptor, const ks_buffer *text) {
  // Another thread may hold the stream for ever if the program is exiting.
  FILE *stream = descriptor == STDOUT_FILENO ? stdout : stderr;
  if (ftrylockfile(stream) == 0) {
    fflush(stream);
    funlockfile(stream);
  }
  ks_write_all(descriptor, text->bytes, text->size);
}

void ks_print_layout(int descriptor, ks_layout *layout, const ks_profile *profile,
                     const ks_options *options) {
  ks_buffer text = {0};
  ks_style style = ks_style_for(options, layout, descriptor);
  layout(&text, profile, &style);
  ks_print(descriptor, &text);
  ks_buffer_free(&text);
}

bool ks_write_layout(const char *path, ks_layout *layout, const ks_profile *profile,
                     const ks_options *options, ks_error *error) {
  ks_buffer text = {0};
  ks_style style = ks_style_for(options, layout, -1);
  layout(&text, profile, &style);
  bool written = ks_file_write(path, &text, error);
  ks_buffer_free(&text);
  return written;
}

const ks_format_entry *ks_format_for(const ks_options *options, ks_error *error) {
  if (!*options->table) return ks_format_named(options->format, error);
  const ks_format_entry *format =
      ks_format_named(options->given[KS_OPTION_format] ? options->format : "csv", error);
  bool is_good = format &&
                 (format->write == ks_report_csv || KS_FAIL(error, "--table needs --format csv")) &&
                 ks_table_named(options->table, error);
  return is_good ? format : NULL;
}
