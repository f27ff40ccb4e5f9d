#include "base/file.h"
#include "base/path.h"
#include "tools/trace/tracer.h"

static bool check(const ks_options *options, ks_error *error) {
  return !*options->trace_output || ks_file_check_writable(options->trace_output, error);
}

static void report_own(const ks_profile *profile, const ks_options *options) {
  const char *path = ks_trace_path_of(profile);
  if (path && !options->quiet && ks_ranks_first(&profile->ranks) == 0)
    ks_say("saved the trace as %s%s; kscope timeline converts it", ks_path_shown(path),
           profile->run.world_size > 1 ? ", with one for each other rank" : "");
}

const ks_tool ks_tool_trace = {
    .name = "trace",
    .summary = "Writes every event with its time to a file, for kscope timeline.",
    .needs_times = true,
    .trace_use = KS_KEEPS_TRACE,
    .check = check,
    .start = ks_tracer_start,
    .flush = ks_tracer_flush,
    .stop = ks_tracer_stop,
    .report_own = report_own,
};
