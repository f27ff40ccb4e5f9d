// The plain model that every report reads: seconds and bytes, over any number of ranks.
// All texts are interned, so they compare by address. Counts are doubles, like their JSON.
#pragma once

#include "base/alloc.h"
#include "base/map.h"
#include "catalog/kinds.h"
#include "profile/ranks.h"
#include "profile/tables.h"

#include <string.h>

#define KS_NO_NODE KS_NO_ROW

// One figure across ranks.
typedef struct {
  double min, max;
  int max_rank;
  int ranks; // that have the figure at all; the others count as zero
} ks_spread;

typedef struct {
  double calls, time, self;      // sums over threads and ranks
  double min, max, stddev;       // of one call
  double bytes;                  // copied
  double allocations, allocated; // here and below
  double net_bytes, peak_bytes;  // here and below, all spaces together
  double running, running_rank;  // threads that were here when the run ended, and their lowest rank
  double device_time, device_self; // on a GPU: here and below, and here alone
  double device_calls, device_max; // GPU operations here and below; the most of one call
  double on_host;                  // 1 for a kernel that ran on the host and started GPU work
  double host_time;                // of a kernel's calls on the host's own back ends
  double recursive_time, recursive_device_time; // in a flat tree, what the totals count only once
  double threads;                               // that were here, over all ranks
  double device_id;                             // Kokkos's, the highest of the latest calls
  ks_spread rank_time, rank_device_time;
  bool open;
} ks_figures;

typedef struct {
  uint32_t parent;
  ks_kind kind;
  const char *kind_name; // with parent and name, the node's identity
  const char *name;
  ks_route route; // of a copy
  ks_figures is;
} ks_node;

// Memory held under one label, allocated under one node.
typedef struct {
  const char *name;
  uint32_t node;
  double bytes, count;
} ks_holder;

typedef KS_ARRAY(ks_holder) ks_holders;

typedef struct {
  const char *name;
  double live, allocations, allocated; // sums over ranks
  ks_holders left_live;
  ks_holders remade; // all that was freed under a label and node, where that was several blocks
  // The rest describes the rank with the highest peak.
  double peak;
  int peak_rank;
  uint32_t peak_node;
  ks_holders at_peak;
  ks_holders replaced_at_peak; // the old block, if a resize made the peak
  double timeline_step;
  KS_ARRAY(double) timeline;
} ks_space;

typedef struct {
  const char *code, *name;
  double count;
  int rank; // the lowest that gave it
} ks_warning;

typedef struct {
  const char *key, *value;
} ks_setting;

typedef KS_ARRAY(ks_setting) ks_settings;

// A further column. Its values stand apart from the nodes, since few nodes have any.
typedef struct {
  const char *name, *unit;
  const char *group; // empty for a column that only serves others
  ks_merge_rule rule;
  bool is_inclusive;              // of the node's children
  const char *dividend, *divisor; // of a quotient, which is worked out and never merged
} ks_metric;

#define KS_NODE_TIME "time" // as a divisor

static inline bool ks_is_quotient(const ks_metric *metric) {
  return metric->dividend && *metric->dividend;
}

typedef struct {
  const char *metric;
  uint32_t node; // KS_NO_NODE for the run as a whole
  double value;
} ks_metric_value;

typedef struct {
  double count, sum, min, max, stddev;
} ks_sample;

typedef struct {
  const char *name, *unit;
  ks_sample sample;
} ks_counter;

// One choice of the tuner for one context. All figures are sums over the ranks that made it.
typedef struct {
  const char *context, *choice;
  double ranks, unsettled, keeps_default, has_goal;
  double default_cost, tuned_cost; // of one call, in seconds unless there is a goal; 0 if unknown
  double requests, trials, failures, seconds; // the last two are of the trials
} ks_tuning;

typedef struct {
  bool complete;
  int pid, world_size;
  ks_timing timing;
  uint32_t backends; // a bit for each ks_backend
  double date, elapsed, elapsed_sum;
  double exact_date;       // of a snapshot; a stored profile has only whole seconds
  double threads, workers; // the most on any rank: those that called Kokkos, and OpenMP's
  double cores, node_memory, rss_sum;
  double device_busy, device_span; // seconds with work, and in all, over every GPU of every rank
  double device_launches, device_unresolved;
  double startup,
      shutdown;  // the longest rank's seconds before and after `elapsed`, if they are known
  double window; // the length of one, in the tables that have them
  ks_spread rss;
} ks_run;

typedef struct {
  const char *run_id, *program;
  ks_run run;
  ks_ranks ranks;
  ks_settings metadata, origin;
  KS_ARRAY(ks_node) nodes; // parents first
  KS_ARRAY(ks_space) spaces;
  KS_ARRAY(ks_metric) metrics;
  KS_ARRAY(ks_metric_value) values;
  KS_ARRAY(ks_counter) counters;
  KS_ARRAY(ks_tuning) tunings;
  KS_ARRAY(ks_warning) warnings;
  ks_tables tables;
  struct { // only in one rank's part of a larger profile, and never saved
    int of_ranks;
    double group_size, wait_share;
  } excerpt;
  ks_map index; // finds the items above, and the holders left live
} ks_profile;

// The plain numbers among a struct's members, so that saving, loading and merging share one list.
typedef struct {
  const char *key;
  size_t offset;
  // The first two are left out when zero; the signed ones may be negative.
  enum { KS_OPTIONAL, KS_OPTIONAL_SIGNED, KS_REQUIRED, KS_SIGNED } form;
  ks_merge_rule rule;
} ks_field;

extern const ks_field ks_node_fields[], ks_run_fields[], ks_space_fields[], ks_sample_fields[],
    ks_tuning_fields[]; // each ends with {0}

static inline double *ks_field_in(void *object, const ks_field *field) {
  return (double *)((char *)object + field->offset);
}
static inline double ks_field_of(const void *object, const ks_field *field) {
  return *(const double *)((const char *)object + field->offset);
}

ks_profile ks_profile_empty(void);
void ks_profile_free(ks_profile *profile);

// These find the item or add an empty one, which may move the others.
uint32_t ks_profile_node(ks_profile *profile, uint32_t parent, const char *kind, const char *name);
ks_space *ks_profile_space(ks_profile *profile, const char *name);
// Only while a profile is made, since a merge replaces these holders.
void ks_profile_add_at_peak(ks_profile *profile, ks_space *space, ks_holder holder);
void ks_profile_add_left_live(ks_profile *profile, ks_space *space, ks_holder holder);
void ks_profile_add_remade(ks_profile *profile, ks_space *space, ks_holder holder);
ks_counter *ks_profile_counter(ks_profile *profile, const char *name, const char *unit);
void ks_profile_add_metric(ks_profile *profile, ks_metric metric);
// Merges by the metric's rule, and ignores a quotient or a metric that was not added.
void ks_profile_add_value(ks_profile *profile, ks_metric_value value);
void ks_profile_set_value(ks_profile *profile, ks_metric_value value);
void ks_profile_add_tuning(ks_profile *profile, const ks_tuning *tuning);
void ks_profile_add_warning(ks_profile *profile, ks_warning warning);
void ks_profile_add_metadata(ks_profile *profile, ks_setting setting); // the first value stays
void ks_profile_add_origin(ks_profile *profile, ks_setting fact);      // likewise
ks_settings ks_profile_take_origin(ks_profile *profile);               // and leaves none
// A warning from the profile's own first rank.
void ks_profile_warn(ks_profile *profile, ks_warning_id id, const char *name, double count);

const char *ks_profile_metadata(const ks_profile *profile, const char *key); // or NULL
const char *ks_profile_origin(const ks_profile *profile, const char *key);   // or NULL
bool ks_profile_skips_kernels(const ks_profile *profile); // by a filter or the sampler
const ks_metric *ks_profile_metric(const ks_profile *profile, const char *name); // or NULL
const double *ks_profile_value(const ks_profile *profile, const char *metric,
                               uint32_t node); // or NULL
bool ks_profile_has_warning(const ks_profile *profile, ks_warning_id id);

static inline bool ks_warning_is(const ks_warning *warning, ks_warning_id id) {
  return strcmp(warning->code, ks_warnings[id].code) == 0;
}

// For each node, the part of the account that its own time belongs to.
ks_part *ks_profile_parts(const ks_profile *profile);

static inline bool ks_profile_is_partial(const ks_profile *profile) {
  return profile->ranks.count < profile->run.world_size;
}
static inline uint32_t ks_index_of(const ks_profile *profile, const ks_node *node) {
  return (uint32_t)(node - profile->nodes.at);
}
static inline const double *ks_value_of(const ks_profile *profile, const char *metric,
                                        const ks_node *node) {
  return ks_profile_value(profile, metric, ks_index_of(profile, node));
}
static inline bool ks_is_on_host_and_device(const ks_node *node) {
  return node->is.device_time > 0 && node->is.host_time > 0 && node->is.host_time < node->is.time;
}
static inline uint32_t ks_device_id(const ks_node *node) {
  return (uint32_t)KS_MIN(node->is.device_id, UINT32_MAX);
}
static inline ks_spread ks_spread_of(double value, int rank) {
  return (ks_spread){.min = value, .max = value, .max_rank = rank, .ranks = 1};
}
static inline double ks_spread_min(const ks_spread *spread, const ks_profile *profile) {
  return spread->ranks < profile->ranks.count ? 0 : spread->min;
}
