// Tests build this in many ways. It plays Kokkos itself, so that it needs only libkscope.so.
#include "burn.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void kokkosp_begin_parallel_for(const char *label, uint32_t device, uint64_t *id);
void kokkosp_end_parallel_for(uint64_t id);
void kokkosp_profile_event(const char *label);
void kokkosp_finalize_library(void);

__attribute__((always_inline)) static inline void inlined(void) {
  BURN(0.1); // line: inlined
}

__attribute__((noinline)) static void outer(void) {
  inlined(); // line: outer
}

static void use_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  ((void (*)(double))dlsym(library, "work_in_library"))(0.15);
  dlclose(library);
}

// The first thread has four times the work of the second.
static void uneven_kernel(void) {
  uint64_t id;
  kokkosp_begin_parallel_for("uneven", 1 << 24 | 1, &id);
#pragma omp parallel for num_threads(2) schedule(static)
  for (int i = 0; i < 2; i++) BURN(i ? 0.1 : 0.4); // line: worker
  kokkosp_end_parallel_for(id);
}

int main(int count, char **words) {
  kokkosp_profile_event("start");
  if (count == 1) outer();
  for (int i = 1; i < count; i++)
    if (strcmp(words[i], "uneven") == 0)
      uneven_kernel();
    else
      use_library(words[i]);
  kokkosp_finalize_library();
}
