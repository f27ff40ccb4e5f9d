// roctx: ranges for AMD's rocprof.
#include "base/intern.h"
#include "base/library.h"
#include "connectors/connector.h"
#include "connectors/ranges.h"
#include "toolkit/host.h"
#include "toolkit/tool.h"

static const char title[] = "ROC Tracer Connector";
static int (*range_push)(const char *label), (*range_pop)(void);

static void push(const char *label) { range_push(label); }
static void pop(void) { range_pop(); }
static ks_annotator roctx = {.push = push, .pop = pop};

// rocprofv3 preloads its own ROCTx, which ks_library_open prefers.
static bool open_roctx(ks_error *error) {
  const char *rocm = getenv("ROCM_PATH");
  if (!rocm || !*rocm) rocm = "/opt/rocm";
  const char *older = "libroctx64.so.4", *newer = "librocprofiler-sdk-roctx.so.1";
  const char *files[] = {older, newer, ks_format("%s/lib/%s", rocm, older),
                         ks_format("%s/lib/%s", rocm, newer), NULL};
  ks_library library;
  if (!ks_library_open(&library, "roctxRangePushA", files, error)) return false;
  range_push = ks_library_symbol(library, "roctxRangePushA");
  range_pop = ks_library_symbol(library, "roctxRangePop");
  roctx.start = ks_library_symbol(library, "roctxRangeStartA");
  roctx.stop = ks_library_symbol(library, "roctxRangeStop");
  roctx.mark = ks_library_symbol(library, "roctxMarkA");
  return (range_pop && roctx.start && roctx.stop && roctx.mark) ||
         KS_FAIL(error, "this ROCTx library lacks some of the calls of %s", older);
}

static bool start(const ks_options *options, ks_error *error) {
  if (!open_roctx(error) || !ks_ranges_start(&roctx, error)) return false;
  ks_connector_greet(title);
  return true;
}

static void stop(void) {
  ks_ranges_stop(&roctx);
  ks_announce("\n");
  ks_connector_take_leave(title);
}

const ks_tool ks_tool_roctx = {
    .name = "roctx",
    .summary = "Shows kernels, regions, sections and fences as ROCTx ranges in rocprof.",
    .start = start,
    .stop = stop,
};
