#include "tools/deliver.h"

#include "base/file.h"
#include "base/path.h"
#include "profile/save.h"
#include "tools/tool.h"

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

static bool terminal_has_color(int descriptor) {
  const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return isatty(descriptor) && !(no_color && *no_color) &&
         !(terminal && strcmp(terminal, "dumb") == 0);
}

ks_style ks_style_for(const ks_options *options, ks_layout *layout, int descriptor) {
  bool fits_one_screen = layout == ks_report_text && !options->given[KS_OPTION_threshold] &&
                         !options->given[KS_OPTION_rows];
  return (ks_style){.threshold = options->threshold,
                    .rows = fits_one_screen ? ONE_SCREEN_OF_ROWS : (size_t)options->rows,
                    .width = options->given[KS_OPTION_width] ? (size_t)options->width
                                                             : terminal_width(descriptor),
                    .color = options->color == KS_COLOR_AUTO ? terminal_has_color(descriptor)
                                                             : options->color == KS_COLOR_ALWAYS,
                    .full_names = options->full_names,
                    .per = options->per};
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

static bool will_report(const ks_tool *tool) {
  return tool->report && !(tool->skips_report && tool->skips_report());
}

bool ks_wants_merge(const ks_options *options) {
  ks_tools tools = ks_tools_of(options);
  bool wanted = *options->output;
  KS_EACH (tool, tools) wanted |= will_report(*tool);
  free(tools.at);
  return wanted;
}

static void print_each(const ks_profile *profile, const ks_options *options, bool is_own) {
  ks_tools tools = ks_tools_of(options);
  KS_EACH (tool, tools) {
    if (is_own && (*tool)->report_own) (*tool)->report_own(profile, options);
    if (!is_own && will_report(*tool)) (*tool)->report(profile, options);
  }
  free(tools.at);
}

void ks_print_reports(const ks_profile *profile, const ks_options *options) {
  print_each(profile, options, false);
}

void ks_print_own_reports(const ks_profile *profile, const ks_options *options) {
  print_each(profile, options, true);
}

bool ks_deliver(const ks_profile *profile, const ks_options *options) {
  // Saving comes first, as a job that is being killed may have time for only one of the two.
  const char *path = options->output;
  ks_error error;
  bool saved = !*path || ks_profile_save(profile, &path, &error);
  ks_options shown = *options;
  shown.quiet &= saved;
  ks_print_reports(profile, &shown);
  if (!saved)
    ks_say("%s; the profile was not saved", error.text);
  else if (*path && !options->quiet)
    ks_say("saved the profile as %s", ks_path_shown(path));
  return saved;
}

const char *ks_parts_folder_for(const ks_options *options, const char *program) {
  return ks_parts_folder(*options->output ? options->output
                                          : ks_default_output(program, options->run_id),
                         options->run_id);
}
