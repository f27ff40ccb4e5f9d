#include "runtime/running_tools.h"

#include "connectors/foreign/foreign.h"
#include "gpu/gpu.h"
#include "record/recorder.h"
#include "toolkit/host.h"

static ks_chain running;

static bool start_link(const ks_chain_link *link, const ks_options *options, ks_error *error) {
  ks_host_set_sequence(link->sequence);
  if (link->library) return ks_foreign_start(link->library, error);
  if (link->tool->source && !ks_source_check_loaded(link->tool->source, error)) return false;
  return !link->tool->start || link->tool->start(options, error);
}

void ks_running_tools_start(const ks_chain *chain, const ks_options *options) {
  KS_EACH (link, *chain) {
    ks_error error;
    if (start_link(link, options, &error))
      KS_APPEND(running, *link);
    else if (ks_is_first_rank())
      ks_say("%s is off: %s", link->tool ? link->tool->name : "another vendor's tool", error.text);
  }
  if (running.count && running.count == ks_recorder_selector_count() && !*options->output)
    ks_say("no tool follows the filter or sampler, so nothing will be reported");
}

void ks_running_tools_after_start(const ks_options *options) {
  KS_EACH (link, running)
    if (link->tool && link->tool->after_start) link->tool->after_start(options);
}

bool ks_running_tools_need_tree(void) {
  KS_EACH (link, running)
    if (link->tool && !link->tool->needs_no_tree) return true;
  return false;
}

bool ks_running_tools_need_times(void) {
  KS_EACH (link, running)
    if (link->tool && link->tool->needs_times) return true;
  return false;
}

bool ks_running_tools_take_estimates(void) {
  KS_EACH (link, running)
    if (link->tool && link->tool->needs_times && !link->tool->takes_estimates) return false;
  return true;
}

static void flush(void *unused) {
  ks_gpu_flush();
  KS_EACH (link, running)
    if (link->tool && link->tool->flush) link->tool->flush();
}

static void stop(void *unused) {
  flush(NULL);
  ks_gpu_stop();
  const ks_tool *tracer = NULL;
  while (running.count > 0) {
    const ks_chain_link *link = &running.at[--running.count];
    if (link->tool && link->tool->trace_use)
      tracer = link->tool;
    else if (link->tool && link->tool->stop)
      link->tool->stop();
    // At a plain exit its static objects are gone, and Kokkos would not have called it either.
    if (link->library && ks_kokkos_has_finalized()) ks_foreign_finalize(link->library);
  }
  // Last, since others sample until they stop. All who trace share one trace.
  if (tracer) tracer->stop();
}

void ks_running_tools_flush(void) { ks_guarded(flush, NULL); }
void ks_running_tools_stop(void) { ks_guarded(stop, NULL); }
