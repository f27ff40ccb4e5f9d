#include "base/intern.h"
#include "base/path.h"
#include "toolkit/fresh_name.h"
#include "toolkit/output.h"
#include "toolkit/tool.h"

#include <unistd.h>

// A page is of no use on a terminal.
static bool save_page(const ks_profile *profile, const ks_options *options) {
  const char *path = ks_fresh_name_for(profile, "html");
  ks_error error;
  bool saved = ks_write_layout(path, ks_report_html, profile, options, &error);
  ks_say("%s", saved ? ks_format("saved the page as %s", ks_path_shown(path)) : error.text);
  return saved;
}

static void report(const ks_profile *profile, const ks_options *options) {
  if (options->quiet) return;
  ks_error error;
  const ks_format_entry *format = ks_format_for(options, &error);
  if (!format) ks_say("%s", error.text);
  ks_layout *layout = format ? format->write : ks_report_text;
  if (layout == ks_report_html && isatty(STDERR_FILENO)) {
    if (save_page(profile, options)) return;
    layout = ks_report_text;
  }
  ks_print_layout(STDERR_FILENO, layout, profile, options);
}

const ks_tool ks_tool_profile = {
    .name = "profile",
    .summary = "Prints kscope's report of time and memory to standard error.",
    .needs_times = true,
    .takes_estimates = true,
    .report = report,
};
