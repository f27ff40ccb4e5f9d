// Runs loops on all CPUs at once, one pinned thread on each, and keeps each loop's best rate.
#pragma once

#include "base/diagnostics.h"
#include "roofline/loops.h"
#include "roofline/machine.h"

typedef struct {
  ks_loop *loop;
  size_t offset, size; // its part of each thread's memory
  // Of the best trial: work a second over all threads, and the share of the time that they ran.
  double rate, cpu_share;
} ks_trial;

bool ks_trials_run(ks_trial *trials, size_t count, const ks_machine *machine, ks_error *error);
