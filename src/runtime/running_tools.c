#include "runtime/running_tools.h"

#include "record/recorder.h"
#include "tools/cuda/cuda.h"
#include "tools/tool.h"

static ks_tools running;

void ks_running_tools_start(const ks_options *options) {
  ks_tools chosen = {0};
  ks_error error;
  ks_tools_named(&chosen, options->tools, &error);
  KS_EACH (tool, chosen) {
    if (!(*tool)->start || (*tool)->start(options, &error))
      KS_APPEND(running, *tool);
    else if (KS_GET(ks_recorder.header->rank) == 0)
      ks_say("%s is off: %s", (*tool)->name, error.text);
  }
  free(chosen.at);
}

bool ks_running_tools_need_times(void) {
  KS_EACH (tool, running)
    if ((*tool)->needs_times) return true;
  return false;
}

static void flush(void *unused) {
  ks_cuda_flush();
  KS_EACH (tool, running)
    if ((*tool)->flush) (*tool)->flush();
}

static void stop(void *unused) {
  flush(NULL);
  ks_cuda_stop();
  while (running.count > 0) {
    const ks_tool *tool = running.at[--running.count];
    if (tool->stop) tool->stop();
  }
}

void ks_running_tools_flush(void) { ks_guarded(flush, NULL); }
void ks_running_tools_stop(void) { ks_guarded(stop, NULL); }
