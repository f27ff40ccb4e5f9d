// Deep copies, added up by direction.
#pragma once

#include "profile/profile.h"

typedef struct {
  const char *name; // "Host -> Cuda"
  bool is_fill;     // from a scalar, so nothing was moved
  double calls, bytes, cost;
} ks_direction;

typedef KS_ARRAY(ks_direction) ks_directions;

// The costliest first, fills last.
ks_directions ks_copy_directions(const ks_profile *profile);
