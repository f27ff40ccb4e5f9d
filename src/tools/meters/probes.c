#include "tools/meters/probes.h"

#include "base/spelling.h"

static const ks_meter_probe *const probes[] = {
#define KS_PROBE(identifier) &ks_probe_##identifier,
#include "tools/meters/probes.def"
};

static unsigned first_slots[KS_COUNT(probes)]; // zero while it is off

void ks_probed_meter_names(ks_strings *names) {
  for (size_t i = 0; i < KS_COUNT(probes); i++)
    for (const ks_probed_meter *meter = probes[i]->meters; meter->name; meter++)
      KS_APPEND(*names, meter->name);
}

static const ks_probed_meter *find(const char *name, size_t *probe) {
  for (*probe = 0; *probe < KS_COUNT(probes); ++*probe)
    for (const ks_probed_meter *meter = probes[*probe]->meters; meter->name; meter++)
      if (ks_same_name(name, meter->name)) return meter;
  return NULL;
}

const ks_probed_meter *ks_probed_meter_named(const char *name) { return find(name, &(size_t){0}); }

ks_warning_id ks_probe_open(const char *meter, const ks_options *options, ks_meter_column *column) {
  size_t index;
  const ks_probed_meter *wanted = find(meter, &index);
  if (!wanted) return KS_WARN_METER_UNKNOWN;
  const ks_meter_probe *probe = probes[index];
  if (!first_slots[index]) {
    ks_warning_id lack = probe->open ? probe->open(options) : KS_NO_WARNING;
    if (lack) return lack;
    if (!(first_slots[index] = ks_slots_take(probe->total_count))) return KS_WARN_METER_TOO_MANY;
  }
  *column =
      (ks_meter_column){.name = wanted->name, .unit = wanted->unit, .is_level = wanted->is_level};
  for (unsigned total = 0; total < probe->total_count; total++)
    if (wanted->totals >> total & 1)
      column->terms[column->term_count++] =
          (ks_term){first_slots[index] + total, wanted->weight, 0};
  return KS_NO_WARNING;
}

void ks_probes_read(uint64_t *slots, bool is_begin) {
  for (size_t i = 0; i < KS_COUNT(probes); i++) {
    size_t next = is_begin ? i : KS_COUNT(probes) - 1 - i;
    if (first_slots[next]) probes[next]->read(slots + first_slots[next], is_begin);
  }
}
