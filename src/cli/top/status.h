// One look at all the running processes of a run on this node.
#pragma once

#include "cli/top/stacks.h"

typedef struct {
  size_t processes; // zero before the first Kokkos event, and after the last process has ended
  bool has_ranks;
  ks_profile profile, flat;
  ks_stacks stacks;
} ks_status;

ks_status ks_status_of(const char *folder);
void ks_status_free(ks_status *status);
