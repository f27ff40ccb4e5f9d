// What a row's measurements say of its ratio.
#pragma once

#include "analysis/diff/comparison.h"

#define KS_CONFIDENCE 0.99  // on each side; a gate tests many labels at once
#define KS_LEAST_NOISE 0.02 // by which any two runs differ

// A ratio from `least` to `most`, each of which may be 1 + `margin` times more or less.
typedef struct {
  double least, most, margin;
  double deviation; // of a single pair of runs
  ks_pace follows;  // how far the times were taken to follow the core's pace
} ks_interval;

// The least change that it allows.
static inline double ks_ratio_of(ks_interval found) {
  return KS_MIN(KS_MAX(found.least, 1), found.most);
}

ks_interval ks_interval_of(const ks_comparison *c, const ks_diff_row *row);
// Replaces each run's cost and self time by what they would have been on a steady machine.
void ks_steady_costs(const ks_comparison *c, ks_diff_row *row);
