// Work of a known CPU time, which no load on the machine changes. A macro, so that its samples land
// on the line that uses it.
#pragma once

#include <time.h>

static inline double seconds_of(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double cpu_seconds(void) { return seconds_of(CLOCK_THREAD_CPUTIME_ID); }

// Reading the CPU time is a system call in which a loaded machine preempts the thread. Done often,
// that keeps the thread off the core at the kernel's ticks, where samples are taken.
#define BURN(seconds)                                                                              \
  for (double until = cpu_seconds() + (seconds), left; (left = until - cpu_seconds()) > 0;)        \
    for (double end = seconds_of(CLOCK_MONOTONIC) + left; seconds_of(CLOCK_MONOTONIC) < end;)      \
      for (volatile int turn = 0; turn < 50000;) turn = turn + 1
