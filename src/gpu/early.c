// In the launcher: arranges for the runtimes that take tools only as they start. A script or an
// interpreter shows no sign of which it will use, so every such back end is offered.
#include "gpu/early.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "gpu/backend.h"
#include "gpu/gpu.h"
#include "toolkit/tool.h"

#include <string.h>
#include <unistd.h>

static const struct {
  const char *plugin, *loader, *needed;
} early_backends[] = {
#define KS_GPU_BACKEND(...)
#define KS_GPU_EARLY_START(...) {__VA_ARGS__},
#include "gpu/backends.def"
};

static void start_before_kokkos(const char *name) {
  ks_error told_at_start;
  const ks_gpu_backend *early = ks_plugin_open(name, sizeof *early, &told_at_start);
  if (early && early->start_before_kokkos) early->start_before_kokkos(ks_plugin_path(name));
}

static bool will_find(const char *loader, const char *needed, const ks_strings *libraries) {
  const char *search = getenv("LD_LIBRARY_PATH");
  ks_strings folders = ks_split(search ? search : "", ":");
  KS_EACH (library, *libraries)
    if (ks_starts_with(ks_path_name(*library), loader))
      KS_APPEND(folders, ks_path_folder(*library));
  bool is_found = false;
  KS_EACH (folder, folders) is_found |= access(ks_format("%s/%s", *folder, needed), R_OK) == 0;
  free(folders.at);
  return is_found;
}

static void tell(const char *variable, const char *value) {
  if (*value)
    setenv(variable, value, true);
  else
    unsetenv(variable);
}

void ks_gpu_prepare(const ks_options *options, const ks_strings *libraries) {
  if (*options->gpu_plugin) start_before_kokkos(options->gpu_plugin);
  bool needs_times = options->timing == KS_TIMING_DEVICE, wants_calls = false;
  ks_tools tools = ks_tools_of(options);
  KS_EACH (tool, tools) {
    needs_times |= options->timing == KS_TIMING_AUTO && (*tool)->needs_times;
    wants_calls |= strcmp((*tool)->name, "cuda-api") == 0;
  }
  free(tools.at);
  if (!needs_times && !wants_calls) return;
  tell(KS_EARLY_CALLS, wants_calls ? "1" : "");
  tell(KS_EARLY_DRIVER_CALLS, wants_calls && options->hip_driver ? "1" : "");
  tell(KS_EARLY_COUNTERS, options->hip_metrics);
  for (size_t i = 0; i < KS_COUNT(early_backends); i++)
    if (!early_backends[i].needed ||
        will_find(early_backends[i].loader, early_backends[i].needed, libraries))
      start_before_kokkos(early_backends[i].plugin);
}
