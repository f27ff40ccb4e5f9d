// What a thread was doing, as told by the library function that the user's code called.
#pragma once

#include "analysis/code.h"

typedef enum {
  KS_COMPUTING,
  KS_INPUT_OUTPUT,
  KS_ALLOCATING,
  KS_FREEING,
  KS_COUNTING_REFERENCES,
  KS_IN_ATOMICS,
  KS_SLEEPING,
  KS_WAITING,
  KS_IN_MPI,
} ks_activity;

ks_activity ks_activity_of(const ks_profile *profile, const ks_samples_row *sample);

// Seconds are those that the mean rank's run is longer by.
typedef struct {
  ks_hot_spot spot; // the function with the most
  uint32_t kernel;  // that most of the function's time is in, or KS_NO_NODE
  double all;       // in all functions
  double beside;    // in other code on the spot's line, such as the inlined part of a library
} ks_busiest;

// Computing counts only outside kernels, and the other activities in the host's kernels too.
ks_busiest ks_busiest_at(const ks_profile *profile, ks_activity wanted);
