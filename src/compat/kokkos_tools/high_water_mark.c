#include "compat/kokkos_tools/space_time_stack_layout.h"
#include "report/report.h"
#include "toolkit/host.h"
#include "toolkit/output.h"
#include "toolkit/tool.h"

#include <unistd.h>

static bool start(const ks_options *options, ks_error *error) {
  ks_announce("KokkosP: High Water Mark Library Initialized %s\n", ks_sequence_text());
  return true;
}

static void print(const ks_profile *profile, bool with_spread) {
  ks_buffer text = {0};
  ks_put(&text, "\nKokkosP: Finalization of profiling library.\nKokkosP: High water mark memory "
                "consumption: ");
  ks_put_peak_rss(&text, profile, with_spread);
  ks_print(STDOUT_FILENO, &text);
  ks_buffer_free(&text);
}

static void report_own(const ks_profile *profile, const ks_options *options) {
  print(profile, false);
}
static void report(const ks_profile *profile, const ks_options *options) { print(profile, true); }

const ks_tool ks_tool_hwm = {
    .name = "hwm",
    .alias = "highwater-mark",
    .summary = "Prints each process's peak resident memory.",
    .needs_no_tree = true,
    .start = start,
    .report_own = report_own,
};

const ks_tool ks_tool_hwm_mpi = {
    .name = "hwm-mpi",
    .alias = "highwater-mark-mpi",
    .summary = "Prints the highest, lowest and mean peak resident memory of the ranks.",
    .needs_no_tree = true,
    .start = start,
    .report = report,
};
