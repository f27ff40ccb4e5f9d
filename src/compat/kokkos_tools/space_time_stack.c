#include "base/text.h"
#include "toolkit/output.h"
#include "toolkit/tool.h"

#include <unistd.h>

static bool export_json(const char *path, const ks_profile *profile, const ks_options *options) {
  ks_error error;
  bool written = ks_write_layout(path, ks_report_space_time_stack_json, profile, options, &error);
  if (!written) ks_say("%s; printing the report instead", error.text);
  return written;
}

static void report(const ks_profile *profile, const ks_options *options) {
  const char *export = getenv("KOKKOS_PROFILE_EXPORT_JSON");
  if (!export ||
      !export_json(ks_ends_with(export, ".json") ? export : "noname.json", profile, options))
    ks_print_layout(STDOUT_FILENO, ks_report_space_time_stack, profile, options);
  ks_print_layout(STDERR_FILENO, ks_report_notices, profile, options);
}

const ks_tool ks_tool_space_time_stack = {
    .name = "space-time-stack",
    .summary = "Prints the report of the Kokkos Tools profiler to standard output.",
    .needs_times = true,
    .report = report,
};
