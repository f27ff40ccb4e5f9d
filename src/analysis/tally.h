// Counts of what happens in a part of the call tree, over all ranks.
#pragma once
#include "analysis/names.h"
#include "base/diagnostics.h"

typedef struct {
  double calls, cost, peak, allocations; // of the outermost nodes that were chosen
  double kernels, copies, bytes, fences; // among those and beneath them
} ks_tally;

// `is_chosen` has a flag for each node, or is NULL for the whole run. Nodes with fewer than
// `least_calls` calls, and allocations that were made fewer times, are left out.
ks_tally ks_tally_of(const ks_profile *profile, const bool *is_chosen, double least_calls);

// A flag for each node at the end of a path such as "solve > dot", wherever it starts. A label is
// raw or as it is shown, and * stands for any text. NULL if no node matches; the error suggests a
// label.
bool *ks_nodes_at(ks_names *names, const char *path, ks_error *error);
