#include "cli/gpu_check/workload.h"

#include "base/installation.h"
#include "base/intern.h"
#include "base/kokkos.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { INTERFACE_VERSION = 20211015, PATIENCE_SECONDS = 60 };

static const ks_check_vendor *gpu;
static ks_library tool;
static int first_failure;

#define HOOK(name) ((__typeof__(kokkosp_##name) *)ks_library_symbol(tool, "kokkosp_" #name))

static void note(int status) {
  if (!first_failure) first_failure = status;
}

static void fence(uint32_t device) { note(gpu->wait()); }

static void run_kernel(const char *label, bool is_fenced) {
  // Looked up first, since that would count as the kernel's time.
  void (*end)(uint64_t) = HOOK(end_parallel_for);
  uint64_t id;
  HOOK(begin_parallel_for)(label, (uint32_t)gpu->backend << KS_BACKEND_SHIFT | 1, &id);
  note(gpu->launch());
  if (is_fenced) fence(0);
  end(id);
}

static void run_copy(void) {
  void *from = calloc(1, KS_CHECK_COPY_BYTES);
  if (!from) return;
  HOOK(begin_deep_copy)
  ((ks_space_handle){"Device"}, "to", &gpu, (ks_space_handle){"Host"}, "from", from,
   KS_CHECK_COPY_BYTES);
  note(gpu->copy(from));
  fence(0);
  HOOK(end_deep_copy)();
  free(from);
}

static bool play(ks_error *error) {
  const char *files[] = {ks_installed_library("libkscope.so"), NULL};
  if (!ks_library_open(&tool, "kokkosp_init_library", files, error)) return false;
  HOOK(init_library)(0, INTERFACE_VERSION, 0, NULL);
  HOOK(request_tool_settings)(1, &(ks_tool_settings){0});
  HOOK(provide_tool_programming_interface)(1, (ks_tool_actions){.fence = fence});
  for (int i = 0; i < 3; i++) run_kernel("warm-up", true);
  for (int i = 0; i < KS_CHECK_LAUNCHES; i++) run_kernel(ks_format(KS_CHECK_FENCED "%d", i), true);
  for (int i = 0; i < KS_CHECK_LAUNCHES; i++) run_kernel(KS_CHECK_UNFENCED, false);
  run_copy();
  HOOK(finalize_library)();
  return ks_check_succeeded(first_failure, "a launch, copy or fence", error);
}

int ks_check_workload(const ks_check_vendor *vendor) {
  alarm(PATIENCE_SECONDS);
  gpu = vendor;
  char name[256] = "";
  ks_error error;
  bool is_found = gpu->find(name, sizeof name - 1, &error);
  printf("%s\n", is_found ? name : error.text);
  fflush(stdout);
  if (!is_found) return KS_CHECK_FOUND_NO_GPU;
  if (gpu->prepare(&error) && play(&error)) return EXIT_SUCCESS;
  printf("%s\n", error.text);
  return EXIT_FAILURE;
}
