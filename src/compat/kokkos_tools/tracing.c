// The two tracers of Kokkos Tools. Both write kscope's trace and convert it at the end.
#include "base/intern.h"
#include "base/printable.h"
#include "connectors/connector.h"
#include "toolkit/host.h"
#include "tools/trace/timeline.h"
#include "tools/trace/tracer.h"

static ks_trace_label in_brackets(ks_kind kind, const char *label, uint32_t device) {
  if (kind == KS_MPI) return (ks_trace_label){.kind = kind};
  return (ks_trace_label){kind, ks_format("[%s]", ks_kind_name(kind)), ks_printable(label)};
}

static bool write_array(const ks_traces *traces, const char *path, ks_error *error) {
  return ks_write_timeline_file(ks_trace_as_chrome_array, traces, path, error);
}

static void report_chrome(const ks_profile *profile, const ks_options *options) {
  const char *trace = ks_trace_path_of(profile);
  const char *path =
      ks_format("%s-%d.json", ks_host_and_pid(profile->run.pid), ks_ranks_first(&profile->ranks));
  if (trace && ks_convert_trace(trace, in_brackets, write_array, path))
    ks_release_trace(trace, options, &ks_tool_chrome_tracing);
}

const ks_tool ks_tool_chrome_tracing = {
    .name = "chrome-tracing",
    .summary = "Writes each process's frames to HOST-PID-RANK.json, for chrome://tracing.",
    .needs_times = true,
    .trace_use = KS_CONVERTS_TRACE,
    .start = ks_tracer_start,
    .flush = ks_tracer_flush,
    .stop = ks_tracer_stop,
    .report_own = report_chrome,
};

static ks_trace_label in_kokkos_category(ks_kind kind, const char *label, uint32_t device) {
  static const char *const categories[KS_KIND_COUNT] = {
      [KS_FOR] = "parallel_for",       [KS_REDUCE] = "parallel_reduce",
      [KS_SCAN] = "parallel_scan",     [KS_COPY] = "deep_copy",
      [KS_MARK] = "profile_event",     [KS_SYNC] = "dual_view_sync",
      [KS_MODIFY] = "dual_view_modify"};
  if (kind == KS_MPI) return (ks_trace_label){.kind = kind};
  return (ks_trace_label){
      kind, ks_format("kokkos.%s", categories[kind] ? categories[kind] : ks_kind_name(kind)),
      ks_printable(label)};
}

static bool start_perfetto(const ks_options *options, ks_error *error) {
  ks_connector_greet("Perfetto Connector");
  return ks_tracer_start(options, error);
}

static void report_perfetto(const ks_profile *profile, const ks_options *options) {
  const char *trace = ks_trace_path_of(profile), *path = getenv("KOKKOSP_PERFETTO_OUTPUT_FILE");
  int rank = ks_ranks_first(&profile->ranks);
  path = ks_path_of_rank(path && *path ? path : "kokkosp-perfetto.pftrace", rank,
                         profile->run.world_size);
  if (!trace || !ks_convert_trace(trace, in_kokkos_category, ks_write_perfetto, path)) return;
  ks_release_trace(trace, options, &ks_tool_perfetto);
  if (rank == 0)
    ks_connector_print_banner(ks_format(
        "Finalizing Perfetto Connector... \nReading trace data... Writing '%s'... Done", path));
}

const ks_tool ks_tool_perfetto = {
    .name = "perfetto",
    .summary = "Writes each process's events to kokkosp-perfetto.pftrace.",
    .needs_times = true,
    .trace_use = KS_CONVERTS_TRACE,
    .start = start_perfetto,
    .flush = ks_tracer_flush,
    .stop = ks_tracer_stop,
    .report_own = report_perfetto,
};
