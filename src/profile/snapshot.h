// Turns a recorder's arena into a profile.
#pragma once

#include "profile/arena_view.h"
#include "profile/profile.h"

// The options that the recording process settled on, as they were typed.
void ks_snapshot_settings(ks_arena_view view, void (*visit)(void *context, ks_setting setting),
                          void *context);
// The run lasts until Kokkos finalized, else until `end_date`, else (zero) until now. A frame that
// is open then counts as a call.
ks_profile ks_snapshot(ks_arena_view view, double end_date);
void ks_profile_set_rss(ks_profile *profile, double bytes);
// Finds or adds the node for a timer.
uint32_t ks_snapshot_node(ks_profile *profile, uint32_t parent, ks_arena_view view,
                          const ks_timer *timer);
