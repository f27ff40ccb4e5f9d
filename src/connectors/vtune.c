// vtune and vtune-focused: kernels as frames for Intel VTune.
#include "connectors/connector.h"
#include "connectors/domains.h"
#include "toolkit/tool.h"

static ks_domains plain, focused;

static bool start_domains(ks_domains *domains, bool is_focused, ks_error *error) {
  domains->vendor = ks_plugin_open("itt", sizeof(ks_annotator), error);
  if (!domains->vendor) return false;
  if (is_focused) domains->collect = domains->vendor->collect;
  if (!ks_domains_start(domains, error)) return false;
  ks_connector_greet("VTune Analyzer Connector");
  return true;
}

static void take_leave(void) { ks_connector_take_leave("VTune Connector"); }

static bool start(const ks_options *options, ks_error *error) {
  if (!start_domains(&plain, false, error)) return false;
  plain.vendor->mark("Kokkos Initialization Complete");
  return true;
}

static void stop(void) {
  plain.vendor->mark("Kokkos Finalize Complete");
  take_leave();
}

static bool start_focused(const ks_options *options, ks_error *error) {
  if (!start_domains(&focused, true, error)) return false;
  focused.collect(false);
  return true;
}

static void stop_focused(void) {
  focused.vendor->detach();
  take_leave();
}

const ks_tool ks_tool_vtune = {
    .name = "vtune",
    .summary = "Shows kernels as frames, and regions as tasks, in Intel VTune.",
    .start = start,
    .stop = stop,
};

const ks_tool ks_tool_vtune_focused = {
    .name = "vtune-focused",
    .summary = "Like vtune, but VTune collects only while a kernel runs.",
    .start = start_focused,
    .stop = stop_focused,
};
