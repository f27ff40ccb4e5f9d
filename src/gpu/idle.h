// Charges each gap in the GPU's work to what the host was doing. With several GPUs in one process,
// a gap is a time in which none of them works. Times are as ks_clock_nanoseconds.
#pragma once

#include "record/cells.h"

// A call that the host makes to the GPU's runtime, and the work that comes of it.
typedef struct {
  const ks_timer *frame;
  const char *cause; // of the gaps during the call, and until its work starts
  uint64_t from, until;
  uint64_t start, end; // zero if there was no work
} ks_gpu_call;

// Once the back end has started, which it began to do at this time.
void ks_idle_start(uint64_t began);

// For one thread at a time, with the calls in their order.
void ks_idle_add(const ks_gpu_call *call);
uint64_t ks_idle_accounted_until(void);
// After some calls, so that the samples of the host that have waited for them are placed.
void ks_idle_place_samples(void);

// A moment of the recent past, from ticks.
uint64_t ks_nanoseconds_at(uint64_t ticks, const ks_moment *now, double tick_length);
