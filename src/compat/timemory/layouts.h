// timemory's text tables and JSON, with a component for wall time and for each meter.
#pragma once

#include "base/buffer.h"
#include "profile/profile.h"

typedef struct {
  const char *metric; // NULL for wall time
  const char *key, *label, *description, *unit;
  double unit_value;
} ks_timemory_component;

typedef KS_ARRAY(ks_timemory_component) ks_timemory_components;

// Those that are no counters. Ends with {0}.
extern const ks_timemory_component ks_timemory_catalog[];

ks_timemory_components ks_timemory_components_of(const ks_profile *profile);
void ks_put_timemory_table(ks_buffer *out, const ks_profile *profile,
                           const ks_timemory_component *component, bool full_names);
void ks_put_timemory_json(ks_buffer *out, const ks_profile *profile,
                          const ks_timemory_components *components, bool full_names);
