// One look at all the running processes of a run on this node.
#pragma once

#include "cli/top/stacks.h"

typedef struct {
  size_t processes; // zero before the first Kokkos event, and after the last process has ended
  bool has_ranks;
  ks_profile profile, flat;
  ks_stacks stacks;
} ks_glance;

ks_glance ks_glance_at(const char *folder);
void ks_glance_free(ks_glance *glance);
