// Real OpenMP threads under the hooks that Kokkos would call, for Kokkos builds that lack OpenMP.
// Usage: team spin|crash SECONDS [DEVICE_ID]
#include "base/clock.h"
#include "base/kokkos.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { INTERFACE = 20240906, ON_OPENMP = 1 << 24 | 1 };

// Like a thread of MPI's, which must not pass for one that computes.
static void *help(void *unused) {
  pause();
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t helper;
  if (argc < 3 || pthread_create(&helper, NULL, help, NULL) != 0) return 2;
  kokkosp_init_library(0, INTERFACE, 0, NULL);
  uint64_t kernel;
  kokkosp_begin_parallel_for("work", argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : ON_OPENMP,
                             &kernel);
  double end = ks_clock_seconds() + strtod(argv[2], NULL);
#pragma omp parallel
  while (ks_clock_seconds() < end) continue;
  if (strcmp(argv[1], "crash") == 0) raise(SIGKILL);
  kokkosp_end_parallel_for(kernel);
  kokkosp_finalize_library();
  return 0;
}
