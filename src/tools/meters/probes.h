// A probe reads some running totals together, and offers the meters that are made of them. Each is
// one file in probes/, and one row in probes.def.
#pragma once

#include "catalog/options.h"
#include "tools/meters/column.h"

typedef struct {
  const char *name, *unit;
  unsigned totals; // a bit for each of the probe's totals that it adds up
  double weight;   // from those to its unit
  bool is_level;   // the highest reading at an end, and not a gain
  bool is_of_node; // so only one of a node's ranks measures it
  bool is_hidden;  // it only serves a ratio
} ks_probed_meter;

typedef struct {
  const ks_probed_meter *meters; // ends with {0}
  unsigned total_count;
  // Optional. A warning tells why the probe cannot be had.
  ks_warning_id (*open)(const ks_options *options);
  void (*read)(uint64_t *totals, bool is_begin);
} ks_meter_probe;

#define KS_PROBE(identifier) extern const ks_meter_probe ks_probe_##identifier;
#include "tools/meters/probes.def"
#undef KS_PROBE

void ks_probed_meter_names(ks_strings *names);
const ks_probed_meter *ks_probed_meter_named(const char *name); // or NULL

// Switches on the probe of a meter that exists, and fills in its column. Returns as `open` does.
ks_warning_id ks_probe_open(const char *meter, const ks_options *options, ks_meter_column *column);
void ks_probes_read(uint64_t *slots, bool is_begin);
