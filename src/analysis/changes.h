// How a run changes over time.
#pragma once

#include "analysis/code.h"
#include "analysis/names.h"

// Texts are printable.
typedef struct {
  const char *code; // "slow-start", "slowdown" or "spikes"
  const char *text;
  ks_source_line site;
  double seconds; // that it costs the mean rank
} ks_change_over_time;

typedef KS_ARRAY(ks_change_over_time) ks_changes_over_time;

// The costliest few, for the profile that has these names.
ks_changes_over_time ks_changes_of(ks_names *names);

// By how much a series rises, if it keeps rising after its first quarter; else 0.
double ks_steady_growth(const double *values, size_t count);
