// Samples of the threads that are running. The signal handler only walks the stack into the
// thread's queue; kscope's own thread does all the rest.
#pragma once

#include "catalog/options.h"
#include "record/cells.h"

typedef struct {
  const ks_timer *frame;
  const char *thread, *state; // as in catalog/tables.h
  const ks_stacks_cell *stack;
  double seconds;
  uint64_t ticks; // when it was taken
} ks_stack_sample;

typedef void ks_sample_taker(const ks_stack_sample *sample);

// On the main thread. Without its samples, the rest of the tool still works.
bool ks_sampler_start(const ks_options *options, ks_error *error);
// The others are for one thread at a time, under ks_guarded. This one keeps up with the program's
// threads and signal handlers.
void ks_sampler_tend(void);
void ks_sampler_drain(ks_sample_taker *take);
uint64_t ks_sampler_own_ticks(void); // that the handler took on the main thread
void ks_sampler_stop(void);
