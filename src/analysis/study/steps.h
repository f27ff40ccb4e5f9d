// Change points: where a noisy series, some of whose values are wild, moves to a new level.
#pragma once

#include "base/alloc.h"

enum { KS_FEWEST_FOR_A_STEP = 6 };

typedef struct {
  const double *values;  // logarithms of times
  const bool *may_start; // whether a new level can start at each
  size_t count;
  double least_noise;  // a standard deviation that is known to be there, though it may not show
  double least_strays; // likewise, the share of values that are wild
  double least_step;
  // In deviations of the noise. A smaller step may be the machine's drift, however long it lasts.
  double least_separation;
} ks_noisy_series;

typedef KS_ARRAY(size_t) ks_steps;

double ks_level_of(const double *values, size_t from, size_t to); // their median
// The first index of each new level, in order.
ks_steps ks_steps_in(const ks_noisy_series *series);
// Where the last few values start that are all far to one side of the level that starts at `from`,
// though they are too few to be a level. The count if there are none.
size_t ks_odd_end_of(const ks_noisy_series *series, size_t from);
