// Turns a recorder's arena into a profile: this process's own, or the file of another process,
// which may still be running or may have died in the middle of a store.
#pragma once

#include "profile/profile.h"
#include "record/layout.h"

typedef struct {
  const ks_arena_header *header;
  size_t size;
} ks_arena_view;

bool ks_arena_view_is_valid(ks_arena_view view);
// The options that the recording process settled on, as they were typed.
void ks_snapshot_settings(ks_arena_view view, void (*visit)(void *context, ks_setting setting),
                          void *context);
// The run lasts until Kokkos finalized, else until `end_date`, else (zero) until now. A frame that
// is open then counts as a call.
ks_profile ks_snapshot(ks_arena_view view, double end_date);
void ks_profile_set_rss(ks_profile *profile, double bytes);
