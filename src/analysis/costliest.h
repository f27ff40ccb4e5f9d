// One ranking of all that takes time: labels, wherever they are called from, and the host's
// functions.
#pragma once

#include "analysis/code.h"

typedef struct {
  const ks_node *node; // the costliest with the label, or NULL for a function
  ks_hot_spot function;
  bool is_blocked;
  double seconds; // of the mean rank
  double calls;
} ks_costly;

typedef KS_ARRAY(ks_costly) ks_costliest;

// The costliest first. What lies inside a kernel or a copy counts with it.
ks_costliest ks_costliest_of(const ks_profile *profile);
