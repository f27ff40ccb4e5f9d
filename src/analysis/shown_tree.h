// The call tree for layouts whose readers add up self times, so that nothing may simply be left
// out.
#pragma once

#include "analysis/outline.h"

typedef struct {
  ks_outline outline;
  double *self_cost; // by node, with that of its hidden descendants
} ks_shown_tree;

// Leaves out sections, what is below the threshold, and what is deeper than 256 levels.
ks_shown_tree ks_shown_tree_of(const ks_profile *profile, double threshold);
void ks_shown_tree_free(ks_shown_tree *tree);
