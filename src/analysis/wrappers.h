// Many programs launch all their kernels, or make all their Views, through a function of their own.
// Its line says nothing, so a site moves out to the line that chose the label.
#pragma once

#include "profile/profile.h"

typedef struct {
  const ks_profile *profile;
  ks_map seen, labels; // by line: which labels come through it, and how many
} ks_wrappers;

static inline bool ks_may_be_wrapped(const ks_node *node) {
  return ks_is_kernel(node->kind) || node->kind == KS_REGION;
}

ks_wrappers ks_wrappers_of_calls(const ks_profile *profile);
ks_wrappers ks_wrappers_of_allocations(const ks_profile *profile);
// The site's stack without the wrappers at its end.
int64_t ks_outside_wrappers(const ks_wrappers *wrappers, int64_t stack);
void ks_wrappers_free(ks_wrappers *wrappers);
