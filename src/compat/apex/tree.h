// The call tree as APEX has it: one root, APEX's names, and the GPU's time in timers of its own.
#pragma once
#include "analysis/names.h"
#include "profile/profile.h"

#include <string.h>

// Node 0 is the root. Names are printable.
ks_profile ks_apex_tree(const ks_profile *profile, bool full_names);
// Finds or adds a node of such a tree.
uint32_t ks_apex_node(ks_profile *tree, uint32_t parent, const char *name);
static inline bool ks_apex_is_gpu(const ks_node *node) {
  return strncmp(node->name, "GPU: ", 5) == 0;
}

const char *ks_apex_label_of(ks_names *names, const ks_node *node);
// `name` is the label as it is shown, and `device` Kokkos's id.
const char *ks_apex_name(ks_kind kind, const char *name, uint32_t device);
// APEX's name for a counter, and the factor that gives its values APEX's unit.
const char *ks_apex_counter_name(const char *name, const char *unit, double *factor);
