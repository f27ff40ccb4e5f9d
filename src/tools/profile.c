#include "tools/deliver.h"
#include "tools/tool.h"

#include <unistd.h>

static void report(const ks_profile *profile, const ks_options *options) {
  if (options->quiet) return;
  ks_error error;
  const ks_format_entry *format = ks_format_named(options->format, &error);
  if (!format) ks_say("%s", error.text);
  ks_print_layout(STDERR_FILENO, format ? format->write : ks_report_text, profile, options);
}

const ks_tool ks_tool_profile = {
    .name = "profile",
    .summary = "Prints kscope's report of time and memory to standard error.",
    .needs_times = true,
    .report = report,
};
