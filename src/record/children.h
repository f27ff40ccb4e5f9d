// The children of timers, by hash. The caller guards the index.
#pragma once

#include "record/recorder.h"

KS_INLINE bool ks_same_route(const ks_route *kept, const ks_route *route) {
  return ks_same_label(kept->to_label, route->to_label) &&
         ks_same_label(kept->from_label, route->from_label) &&
         ks_same_text(kept->to_space, route->to_space) &&
         ks_same_text(kept->from_space, route->from_space);
}

// Both find the child or add it, and give NULL at a limit. A label that runs both on the host and
// on a device gets a timer for each, since their times mean different things.
ks_timer *ks_child_timer(ks_hash_table *children, ks_timer *parent, ks_kind kind, const char *label,
                         const ks_route *route, bool on_host);
// The child beneath which a thread works for a frame of another.
ks_timer *ks_child_proxy(ks_hash_table *children, ks_timer *parent, const ks_timer *other);
