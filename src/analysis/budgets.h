// A file of limits on a profile, with one on each line: MEASURE LIMIT [PATH].
#pragma once
#include "analysis/tally.h"

typedef struct {
  const char *measure, *path; // the path is empty for the whole run, and names parts for a share
  const char *unit;           // "s", "B", "%" or none
  double limit, value;
  bool is_floor; // the value must be at least the limit
} ks_budget;

static inline bool ks_is_kept(const ks_budget *budget) {
  return budget->is_floor ? budget->value >= budget->limit : budget->value <= budget->limit;
}

typedef KS_ARRAY(ks_budget) ks_budgets;

// Reads the limits and measures each. False for a bad line, or one that matches nothing.
bool ks_budgets_measure(ks_budgets *budgets, const char *path, const ks_profile *profile,
                        ks_error *error);
