// Plays Kokkos on a made-up runtime: runtime_script LIBRARY DEVICE STEP...
//   for LABEL MICROSECONDS [COUNT [QUEUE]]    kernels; with no time they launch nothing
//   until-fenced LABEL MICROSECONDS           kernels, until kscope fences round one
//   copy BYTES MICROSECONDS                   a deep copy
//   fault NAME, sleep MICROSECONDS, exit      and the runtime's own steps
// It prints how many fences kscope asked for before finalize, and how many kernels it began.
#include "made_up_gpu.h"

#include "base/kokkos.h"

#include <dlfcn.h>
#include <stdio.h>

static made_up_runtime *runtime;
static uint32_t device;
static unsigned fences, kernels;

static void fence(uint32_t unused) {
  fences++;
  runtime->wait();
}

static uint64_t number(char **rest, uint64_t if_absent) {
  const char *word = strsep(rest, " ");
  return word ? strtoull(word, NULL, 10) : if_absent;
}

// True if kscope fenced at its begin.
static bool run_kernel(const char *label, uint64_t nanoseconds, unsigned queue) {
  uint64_t id;
  unsigned before = fences;
  kokkosp_begin_parallel_for(label, device, &id);
  bool is_fenced = fences > before;
  if (nanoseconds) runtime->launch(queue, nanoseconds);
  kokkosp_end_parallel_for(id);
  kernels++;
  return is_fenced;
}

static void run_kernels(char *rest, bool until_fenced) {
  const char *label = strsep(&rest, " ");
  uint64_t nanoseconds = 1000 * number(&rest, 0), count = number(&rest, 1);
  unsigned queue = (unsigned)number(&rest, 0);
  if (!until_fenced)
    while (count--) run_kernel(label, nanoseconds, queue);
  else
    while (!run_kernel(label, nanoseconds, queue)) runtime->wait();
}

static void copy(char *rest) {
  uint64_t bytes = number(&rest, 0);
  kokkosp_begin_deep_copy((ks_space_handle){"Device"}, "to", &device, (ks_space_handle){"Host"},
                          "from", &fences, bytes);
  runtime->copy(bytes, 1000 * number(&rest, 0));
  kokkosp_end_deep_copy();
}

static void play(char *rest) {
  const char *verb = strsep(&rest, " ");
#define IS(word) (strcmp(verb, word) == 0)
  if (IS("for") || IS("until-fenced"))
    run_kernels(rest, !IS("for"));
  else if (IS("copy"))
    copy(rest);
  else if (IS("fault"))
    runtime->fault = rest;
  else if (IS("sleep"))
    usleep((useconds_t)number(&rest, 0));
  else if (IS("exit"))
    exit(EXIT_SUCCESS);
  else
    runtime->other(verb);
}

int main(int count, char **words) {
  void *library = count > 2 ? dlopen(words[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
  if (!library || !(runtime = dlsym(library, "made_up"))) return EXIT_FAILURE;
  device = (uint32_t)strtoul(words[2], NULL, 10);
  runtime->start(); // as Kokkos starts its back ends before its tools
  kokkosp_init_library(0, 20240906, 0, NULL);
  kokkosp_request_tool_settings(1, &(ks_tool_settings){0});
  kokkosp_provide_tool_programming_interface(1, (ks_tool_actions){.fence = fence});
  for (int i = 3; i < count; i++) play(words[i]);
  printf("%u %u\n", fences, kernels);
  kokkosp_finalize_library();
}
