// Work of a known CPU time, which no load on the machine changes. A macro, so that its samples land
// on the line that uses it.
#pragma once

#include <time.h>

static inline double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#define BURN(seconds)                                                                              \
  for (double until = cpu_seconds() + (seconds); cpu_seconds() < until;)                           \
    for (volatile int turn = 0; turn < 50000;) turn = turn + 1
