#include "profile/profile.h"

#include "base/intern.h"

#include <string.h>

#define FIELD(type, member, form, rule)                                                            \
  { #member, offsetof(type, member), form, rule }

// min, max and stddev are merged as a sample, and running_rank only where a thread was running.
const ks_field ks_node_fields[] = {
    FIELD(ks_figures, calls, KS_REQUIRED, KS_MERGE_SUM),
    FIELD(ks_figures, time, KS_REQUIRED, KS_MERGE_SUM),
    FIELD(ks_figures, self, KS_REQUIRED, KS_MERGE_SUM),
    FIELD(ks_figures, bytes, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_figures, allocations, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_figures, allocated, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_figures, net_bytes, KS_OPTIONAL_SIGNED, KS_MERGE_SUM),
    FIELD(ks_figures, peak_bytes, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_figures, running, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_figures, device_time, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_figures, device_self, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_figures, device_calls, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_figures, device_max, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_figures, on_host, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_figures, threads, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_figures, device_id, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_figures, host_time, KS_OPTIONAL, KS_MERGE_SUM),
    {0},
};

const ks_field ks_run_fields[] = {
    FIELD(ks_run, elapsed, KS_REQUIRED, KS_MERGE_MAX),
    FIELD(ks_run, elapsed_sum, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_run, date, KS_OPTIONAL, KS_MERGE_MIN),
    FIELD(ks_run, threads, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_run, workers, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_run, cores, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_run, node_memory, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_run, rss_sum, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_run, device_busy, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_run, device_span, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_run, device_launches, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_run, device_unresolved, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_run, startup, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_run, shutdown, KS_OPTIONAL, KS_MERGE_MAX),
    FIELD(ks_run, window, KS_OPTIONAL, KS_MERGE_MAX),
    {0},
};

const ks_field ks_space_fields[] = {
    FIELD(ks_space, live, KS_REQUIRED, KS_MERGE_SUM),
    FIELD(ks_space, allocations, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_space, allocated, KS_OPTIONAL, KS_MERGE_SUM),
    {0},
};

// Merged as a sample, whatever the rules here say.
const ks_field ks_sample_fields[] = {
    FIELD(ks_sample, count, KS_REQUIRED, KS_MERGE_SUM),
    FIELD(ks_sample, sum, KS_SIGNED, KS_MERGE_SUM),
    FIELD(ks_sample, min, KS_SIGNED, KS_MERGE_MIN),
    FIELD(ks_sample, max, KS_SIGNED, KS_MERGE_MAX),
    FIELD(ks_sample, stddev, KS_SIGNED, KS_MERGE_MAX),
    {0},
};

const ks_field ks_tuning_fields[] = {
    FIELD(ks_tuning, ranks, KS_REQUIRED, KS_MERGE_SUM),
    FIELD(ks_tuning, unsettled, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_tuning, keeps_default, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_tuning, has_goal, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_tuning, default_cost, KS_OPTIONAL_SIGNED, KS_MERGE_SUM),
    FIELD(ks_tuning, tuned_cost, KS_OPTIONAL_SIGNED, KS_MERGE_SUM),
    FIELD(ks_tuning, requests, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_tuning, trials, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_tuning, failures, KS_OPTIONAL, KS_MERGE_SUM),
    FIELD(ks_tuning, seconds, KS_OPTIONAL, KS_MERGE_SUM),
    {0},
};

// The index holds positions plus one, under keys that say which array is meant.
typedef enum {
  NODES,
  SPACES,
  AT_PEAK,
  LEFT_LIVE,
  REMADE,
  METRICS,
  VALUES,
  COUNTERS,
  TUNINGS,
  WARNINGS,
  METADATA,
  ORIGIN
} array_name;

static ks_key key_of(array_name array, const char *first, const char *second, uint32_t node) {
  return (ks_key){first, second, (uint64_t)array << 32 | node};
}

static size_t *place_of(ks_profile *profile, array_name array, const char *first,
                        const char *second, uint32_t node) {
  return ks_map_at(&profile->index, key_of(array, first, second, node));
}

ks_profile ks_profile_empty(void) {
  return (ks_profile){.run_id = ks_intern(""), .program = ks_intern("")};
}

void ks_profile_free(ks_profile *profile) {
  KS_EACH (space, profile->spaces) {
    free(space->left_live.at);
    free(space->remade.at);
    free(space->at_peak.at);
    free(space->replaced_at_peak.at);
    free(space->timeline.at);
  }
  free(profile->ranks.spans.at);
  free(profile->metadata.at);
  free(profile->origin.at);
  ks_tables_free(&profile->tables);
  free(profile->nodes.at);
  free(profile->spaces.at);
  free(profile->metrics.at);
  free(profile->values.at);
  free(profile->counters.at);
  free(profile->tunings.at);
  free(profile->warnings.at);
  ks_map_free(&profile->index);
  *profile = ks_profile_empty();
}

uint32_t ks_profile_node(ks_profile *profile, uint32_t parent, const char *kind, const char *name) {
  size_t *place = place_of(profile, NODES, kind, name, parent);
  KS_APPEND_ONCE(
      profile->nodes, place,
      (ks_node){.parent = parent, .kind = ks_kind_named(kind), .kind_name = kind, .name = name});
  return (uint32_t)(*place - 1);
}

ks_space *ks_profile_space(ks_profile *profile, const char *name) {
  size_t *place = place_of(profile, SPACES, name, NULL, 0);
  KS_APPEND_ONCE(profile->spaces, place,
                 (ks_space){.name = name, .peak_rank = -1, .peak_node = KS_NO_NODE});
  return &profile->spaces.at[*place - 1];
}

static void add_holder(size_t *place, ks_holders *holders, ks_holder holder) {
  KS_APPEND_ONCE(*holders, place, (ks_holder){.name = holder.name, .node = holder.node});
  holders->at[*place - 1].bytes += holder.bytes;
  holders->at[*place - 1].count += holder.count;
}

void ks_profile_add_at_peak(ks_profile *profile, ks_space *space, ks_holder holder) {
  add_holder(place_of(profile, AT_PEAK, space->name, holder.name, holder.node), &space->at_peak,
             holder);
}

void ks_profile_add_left_live(ks_profile *profile, ks_space *space, ks_holder holder) {
  add_holder(place_of(profile, LEFT_LIVE, space->name, holder.name, holder.node), &space->left_live,
             holder);
}

void ks_profile_add_remade(ks_profile *profile, ks_space *space, ks_holder holder) {
  add_holder(place_of(profile, REMADE, space->name, holder.name, holder.node), &space->remade,
             holder);
}

ks_counter *ks_profile_counter(ks_profile *profile, const char *name, const char *unit) {
  size_t *place = place_of(profile, COUNTERS, name, NULL, 0);
  KS_APPEND_ONCE(profile->counters, place, (ks_counter){.name = name, .unit = unit});
  return &profile->counters.at[*place - 1];
}

void ks_profile_add_metric(ks_profile *profile, ks_metric metric) {
  size_t *place = place_of(profile, METRICS, metric.name, NULL, 0);
  KS_APPEND_ONCE(profile->metrics, place, metric);
}

const ks_metric *ks_profile_metric(const ks_profile *profile, const char *name) {
  const size_t *place = ks_map_find(&profile->index, key_of(METRICS, name, NULL, 0));
  return place ? &profile->metrics.at[*place - 1] : NULL;
}

void ks_profile_set_value(ks_profile *profile, ks_metric_value value) {
  size_t *place = place_of(profile, VALUES, value.metric, NULL, value.node);
  KS_APPEND_ONCE(profile->values, place, value);
  profile->values.at[*place - 1] = value;
}

void ks_profile_add_value(ks_profile *profile, ks_metric_value value) {
  const ks_metric *metric = ks_profile_metric(profile, value.metric);
  if (!metric || ks_is_quotient(metric)) return;
  const double *known = ks_profile_value(profile, value.metric, value.node);
  if (known) value.value = ks_merged(metric->rule, *known, value.value);
  ks_profile_set_value(profile, value);
}

const double *ks_profile_value(const ks_profile *profile, const char *metric, uint32_t node) {
  const size_t *place = ks_map_find(&profile->index, key_of(VALUES, metric, NULL, node));
  return place ? &profile->values.at[*place - 1].value : NULL;
}

void ks_profile_add_tuning(ks_profile *profile, const ks_tuning *tuning) {
  size_t *place = place_of(profile, TUNINGS, tuning->context, tuning->choice, 0);
  KS_APPEND_ONCE(profile->tunings, place,
                 (ks_tuning){.context = tuning->context, .choice = tuning->choice});
  for (const ks_field *field = ks_tuning_fields; field->key; field++)
    *ks_field_in(&profile->tunings.at[*place - 1], field) += ks_field_of(tuning, field);
}

void ks_profile_add_warning(ks_profile *profile, ks_warning warning) {
  size_t *place = place_of(profile, WARNINGS, warning.code, warning.name, 0);
  if (*place) {
    ks_warning *known = &profile->warnings.at[*place - 1];
    known->count += warning.count;
    known->rank = KS_MIN(known->rank, warning.rank);
  } else {
    KS_APPEND(profile->warnings, warning);
    *place = profile->warnings.count;
  }
}

void ks_profile_warn(ks_profile *profile, ks_warning_id id, const char *name, double count) {
  ks_profile_add_warning(profile, (ks_warning){ks_intern(ks_warnings[id].code), ks_intern(name),
                                               count, ks_ranks_first(&profile->ranks)});
}

void ks_profile_add_metadata(ks_profile *profile, ks_setting setting) {
  size_t *place = place_of(profile, METADATA, setting.key, NULL, 0);
  KS_APPEND_ONCE(profile->metadata, place, setting);
}

void ks_profile_add_origin(ks_profile *profile, ks_setting fact) {
  size_t *place = place_of(profile, ORIGIN, fact.key, NULL, 0);
  KS_APPEND_ONCE(profile->origin, place, fact);
}

ks_settings ks_profile_take_origin(ks_profile *profile) {
  ks_settings facts = profile->origin;
  KS_EACH (fact, facts) *place_of(profile, ORIGIN, fact->key, NULL, 0) = 0;
  profile->origin = (ks_settings){0};
  return facts;
}

static const char *value_among(const ks_settings *settings, const char *key) {
  KS_EACH (setting, *settings)
    if (strcmp(setting->key, key) == 0) return setting->value;
  return NULL;
}

const char *ks_profile_metadata(const ks_profile *profile, const char *key) {
  return value_among(&profile->metadata, key);
}

const char *ks_profile_origin(const ks_profile *profile, const char *key) {
  return value_among(&profile->origin, key);
}

ks_part *ks_profile_parts(const ks_profile *profile) {
  ks_part *parts = ks_zeroed(profile->nodes.count, sizeof *parts);
  KS_EACH (node, profile->nodes)
    parts[ks_index_of(profile, node)] =
        ks_part_within(node->parent == KS_NO_NODE ? KS_PART_HOST : parts[node->parent], node->kind);
  return parts;
}

bool ks_profile_skips_kernels(const ks_profile *profile) {
  return ks_profile_metadata(profile, "kscope filter") ||
         ks_profile_metadata(profile, "kscope sampling");
}

bool ks_profile_has_warning(const ks_profile *profile, ks_warning_id id) {
  KS_EACH (warning, profile->warnings)
    if (ks_warning_is(warning, id)) return true;
  return false;
}
