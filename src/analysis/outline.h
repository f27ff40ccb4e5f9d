// The rows of a tree as it is printed: parents before children, the costliest sibling first.
#pragma once

#include "profile/profile.h"

typedef struct {
  const ks_node *node;
  uint32_t depth;
  bool has_later_sibling; // hidden ones count
} ks_row;

typedef struct {
  KS_ARRAY(ks_row) rows;
  double threshold; // in percent; higher than asked for if the rows ran out
  size_t hidden;
  double hidden_cost;
} ks_outline;

// Hides what stays below `threshold` percent of the run on every rank, then the cheapest nodes
// beyond `most_rows` (0 for no limit). The frames open at an early end are kept, with their
// children.
ks_outline ks_outline_of(const ks_profile *profile, double threshold, size_t most_rows);
