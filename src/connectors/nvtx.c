// nvtx and nvtx-focused: ranges for NVIDIA's Nsight tools.
#include "base/library.h"
#include "connectors/connector.h"
#include "connectors/domains.h"
#include "connectors/ranges.h"
#include "record/recorder.h"
#include "toolkit/tool.h"

static const char focused_title[] = "NVTX Analyzer Focused Connector";
static const ks_annotator *nvtx;
static ks_domains focused;
static int (*start_profiler)(void), (*stop_profiler)(void);

static bool open_nvtx(ks_error *error) {
  nvtx = ks_plugin_open("nvtx", sizeof *nvtx, error);
  return nvtx != NULL;
}

static bool start(const ks_options *options, ks_error *error) {
  if (!open_nvtx(error) || !ks_ranges_start(nvtx, error)) return false;
  ks_connector_greet("NVTX Analyzer Connector");
  return true;
}

static void stop(void) {
  ks_ranges_stop(nvtx);
  ks_connector_take_leave("NVTX Connector");
}

static bool find_switch_in(const char *const *files, const char *on, const char *off,
                           ks_error *error) {
  ks_library library;
  if (!ks_library_open(&library, on, files, error)) return false;
  start_profiler = ks_library_symbol(library, on);
  stop_profiler = ks_library_symbol(library, off);
  return stop_profiler || KS_FAIL(error, "CUDA has no %s", off);
}

// A program with the static CUDA runtime does not export it, but the driver has the same switch.
static bool find_switch(ks_error *error) {
  static const char *const in_program[] = {NULL}, *const driver[] = {"libcuda.so.1", NULL};
  return find_switch_in(in_program, "cudaProfilerStart", "cudaProfilerStop", error) ||
         find_switch_in(driver, "cuProfilerStart", "cuProfilerStop", error);
}

static void collect(bool is_on) { (is_on ? start_profiler : stop_profiler)(); }

static bool start_focused(const ks_options *options, ks_error *error) {
  if (!open_nvtx(error)) return false;
  focused.vendor = nvtx;
  if (find_switch(error))
    focused.collect = collect;
  else if (ks_is_first_rank())
    ks_say("nvtx-focused sends ranges, but cannot switch the profiler: %s", error->text);
  if (!ks_domains_start(&focused, error)) return false;
  ks_ranges_mark_start(nvtx);
  ks_connector_greet(focused_title);
  return true;
}

static void stop_focused(void) { ks_connector_take_leave(focused_title); }

const ks_tool ks_tool_nvtx = {
    .name = "nvtx",
    .summary = "Shows kernels, regions, sections and fences as NVTX ranges in Nsight.",
    .start = start,
    .stop = stop,
};

const ks_tool ks_tool_nvtx_focused = {
    .name = "nvtx-focused",
    .summary = "Gives each kernel an NVTX domain, and runs CUDA's profiler only during kernels.",
    .start = start_focused,
    .stop = stop_focused,
};
