// What the stand-ins for AMD's and Intel's runtimes share: a GPU whose work takes the time that the
// test asks for, and the faults that a test may switch on.
#pragma once

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  void (*start)(void);
  void (*launch)(unsigned queue, uint64_t nanoseconds);
  void (*copy)(size_t bytes, uint64_t nanoseconds);
  void (*wait)(void);
  void (*other)(const char *step); // one that only this runtime knows
  const char *_Atomic fault;
  _Atomic uint64_t busy_until;
} made_up_runtime;

KS_EXPORT extern made_up_runtime made_up;

static inline bool has_fault(const char *name) {
  const char *fault = made_up.fault ? made_up.fault : getenv("MADE_UP_FAULT");
  return fault && strcmp(fault, name) == 0;
}

static inline unsigned setting(const char *variable, unsigned if_unset) {
  const char *value = getenv(variable);
  return value ? (unsigned)strtoul(value, NULL, 10) : if_unset;
}

// Returns when the work starts, as ks_clock_nanoseconds.
static inline uint64_t enqueue(uint64_t nanoseconds) {
  uint64_t now = ks_clock_nanoseconds(), start = KS_MAX(now, made_up.busy_until);
  made_up.busy_until = start + nanoseconds;
  return start;
}

static inline void wait_for_gpu(void) {
  while (ks_clock_nanoseconds() < made_up.busy_until) usleep(20);
}
