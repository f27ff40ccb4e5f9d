// Time as raw ticks. They become seconds only when a profile is made, from two moments read on both
// the tick counter and the system's clock.
#pragma once

#include "base/compiler.h"

#include <time.h>

extern bool ks_clock_has_counter;

// Decides between the CPU's counter and clock_gettime. Call it before the first tick.
void ks_clock_choose(void);

static inline uint64_t ks_clock_read(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static inline uint64_t ks_clock_nanoseconds(void) { return ks_clock_read(CLOCK_MONOTONIC); }

static inline double ks_clock_seconds(void) { return (double)ks_clock_nanoseconds() * 1e-9; }

// Only meaningful where ks_clock_has_counter holds.
KS_INLINE uint64_t ks_clock_counter(void) {
#if defined __x86_64__
  return __builtin_ia32_rdtsc();
#elif defined __aarch64__
  uint64_t ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return 0;
#endif
}

KS_INLINE uint64_t ks_clock_ticks(void) {
  return KS_LIKELY(ks_clock_has_counter) ? ks_clock_counter() : ks_clock_nanoseconds();
}

typedef struct {
  uint64_t ticks, nanoseconds;
  double date; // seconds since 1970
} ks_moment;

ks_moment ks_clock_moment(void);
double ks_clock_tick_length(ks_moment earlier, ks_moment later);
