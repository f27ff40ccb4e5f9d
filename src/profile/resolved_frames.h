// The frames at each location of a profile.
#pragma once

#include "profile/profile.h"
#include "symbols/owners.h"

typedef struct {
  ks_locations_row location; // with no function if nothing names it
  ks_owner owner;
  bool is_inlined;
} ks_resolved_frame;

typedef KS_ARRAY(ks_resolved_frame) ks_resolved_frames; // the outermost first

// One list for each row of `locations`. Adds a warning for each module that could not be read.
ks_resolved_frames *ks_resolve_locations(ks_profile *profile);
