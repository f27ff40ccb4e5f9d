#include "profile/load.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "profile/dat.h"
#include "profile/json_input.h"
#include "profile/load_tables.h"
#include "profile/merge.h"
#include "profile/metrics.h"
#include "profile/origin.h"
#include "profile/save.h"

#include <string.h>

#define LARGEST_FILE_IN_MEBIBYTES 1024

typedef struct {
  ks_json_input in;
  ks_profile *profile;
  KS_ARRAY(uint32_t) nodes; // by position in the file
} reader;

static uint32_t node_index(reader *r, const json_t *object, const char *key) {
  int position = ks_json_whole(&r->in, object, key, -1);
  if (position < 0) return KS_NO_NODE;
  if ((size_t)position < r->nodes.count) return r->nodes.at[position];
  ks_json_fault(&r->in, key, "must be the index of an earlier node");
  return KS_NO_NODE;
}

static void read_fields(reader *r, const json_t *object, void *into, const ks_field *fields) {
  for (const ks_field *field = fields; field->key; field++) {
    const json_t *value =
        ks_json_member(&r->in, object, field->key, JSON_REAL, field->form == KS_REQUIRED);
    *ks_field_in(into, field) = ks_json_checked(
        &r->in, field->key, json_number_value(value),
        field->form == KS_SIGNED || field->form == KS_OPTIONAL_SIGNED ? -KS_LARGEST_FIGURE : 0);
  }
}

// Without rank statistics, the sum is taken as spread evenly.
static ks_spread read_spread(reader *r, const json_t *object, const char *key, double sum) {
  const ks_ranks *ranks = &r->profile->ranks;
  const json_t *given = ks_json_member(&r->in, object, key, JSON_OBJECT, false);
  ks_spread spread = ks_spread_of(sum / ranks->count, ks_ranks_first(ranks));
  if (given)
    spread = (ks_spread){.min = ks_json_figure(&r->in, given, "min", true),
                         .max = ks_json_figure(&r->in, given, "max", true),
                         .max_rank = ks_json_whole(&r->in, given, "max_rank", spread.max_rank)};
  if (ranks->count == 1) spread.max_rank = ks_ranks_first(ranks);
  spread.ranks = ranks->count;
  return spread;
}

static int rank_member(reader *r, const json_t *object, const char *key) {
  const ks_ranks *ranks = &r->profile->ranks;
  int rank = ks_json_whole(&r->in, object, key, ks_ranks_first(ranks));
  return ranks->count == 1 ? ks_ranks_first(ranks) : rank;
}

static void read_values(reader *r, const json_t *object, const char *key, uint32_t node) {
  json_t *values = ks_json_member(&r->in, object, key, JSON_OBJECT, false), *value;
  const char *name;
  json_object_foreach (values, name, value)
    ks_profile_add_value(r->profile,
                         (ks_metric_value){ks_intern(name), node,
                                           ks_json_checked(&r->in, name, json_number_value(value),
                                                           -KS_LARGEST_FIGURE)});
}

static void read_metric(reader *r, const json_t *object) {
  ks_metric metric = {ks_json_text(&r->in, object, "name", true),
                      ks_json_text(&r->in, object, "unit", false),
                      ks_json_text(&r->in, object, "group", false),
                      KS_MERGE_SUM,
                      json_is_true(ks_json_member(&r->in, object, "inclusive", JSON_TRUE, false)),
                      ks_json_text(&r->in, object, "dividend", false),
                      ks_json_text(&r->in, object, "divisor", false)};
  for (ks_merge_rule rule = 0; rule < KS_MERGE_RULE_COUNT; rule++)
    if (strcmp(ks_json_text(&r->in, object, "merge", false), ks_merge_rule_name(rule)) == 0)
      metric.rule = rule;
  ks_profile_add_metric(r->profile, metric);
}

static void read_counter(reader *r, const json_t *object) {
  ks_counter *counter = ks_profile_counter(r->profile, ks_json_text(&r->in, object, "name", true),
                                           ks_json_text(&r->in, object, "unit", false));
  read_fields(r, object, &counter->sample, ks_sample_fields);
}

static void read_tuning(reader *r, const json_t *object) {
  ks_tuning tuning = {.context = ks_json_text(&r->in, object, "context", true),
                      .choice = ks_json_text(&r->in, object, "choice", true)};
  read_fields(r, object, &tuning, ks_tuning_fields);
  tuning.ranks = KS_MAX(tuning.ranks, 1);
  ks_profile_add_tuning(r->profile, &tuning);
}

static void read_node(reader *r, const json_t *object) {
  ks_figures figures = {.min = ks_json_figure(&r->in, object, "min", false),
                        .max = ks_json_figure(&r->in, object, "max", false),
                        .stddev = ks_json_figure(&r->in, object, "stddev", false),
                        .running_rank = rank_member(r, object, "running_rank"),
                        .open =
                            json_is_true(ks_json_member(&r->in, object, "open", JSON_TRUE, false))};
  uint32_t parent = node_index(r, object, "parent");
  const char *kind = ks_json_text(&r->in, object, "kind", true),
             *name = ks_json_text(&r->in, object, "name", true);
  read_fields(r, object, &figures, ks_node_fields);
  figures.rank_time = read_spread(r, object, "rank_time", figures.time);

  if (figures.device_time > 0)
    figures.rank_device_time = read_spread(r, object, "rank_device_time", figures.device_time);

  uint32_t index = ks_profile_node(r->profile, parent, kind, name);
  read_values(r, object, "metrics", index);
  KS_APPEND(r->nodes, index);
  ks_node *node = &r->profile->nodes.at[index];
  ks_figures_add(&node->is, &figures);
  if (json_object_get(object, "to_space"))
    node->route = (ks_route){ks_json_text(&r->in, object, "to_space", true),
                             ks_json_text(&r->in, object, "to_label", false),
                             ks_json_text(&r->in, object, "from_space", true),
                             ks_json_text(&r->in, object, "from_label", false)};
}

static ks_holder read_holder(reader *r, const json_t *object) {
  return (ks_holder){ks_json_text(&r->in, object, "name", true), node_index(r, object, "node"),
                     ks_json_figure(&r->in, object, "bytes", true),
                     ks_json_figure(&r->in, object, "count", false)};
}

static void read_space(reader *r, const json_t *object) {
  ks_space *space = ks_profile_space(r->profile, ks_json_text(&r->in, object, "space", true));
  read_fields(r, object, space, ks_space_fields);
  space->peak = ks_json_figure(&r->in, object, "peak", true);
  space->peak_rank = rank_member(r, object, "peak_rank");
  space->peak_node = node_index(r, object, "peak_node");
  space->timeline_step = ks_json_figure(&r->in, object, "timeline_step", false);
  const json_t *timeline = ks_json_member(&r->in, object, "timeline", JSON_ARRAY, false);
  const json_t *at_peak = ks_json_member(&r->in, object, "at_peak", JSON_ARRAY, false);
  const json_t *replaced = ks_json_member(&r->in, object, "replaced_at_peak", JSON_ARRAY, false);
  const json_t *remade = ks_json_member(&r->in, object, "remade", JSON_ARRAY, false);
  const json_t *left_live = ks_json_member(&r->in, object, "left_live", JSON_ARRAY, false), *item;
  size_t i;
  json_array_foreach (timeline, i, item)
    KS_APPEND(space->timeline, ks_json_checked(&r->in, "timeline", json_number_value(item), 0));
  json_array_foreach (at_peak, i, item) KS_APPEND(space->at_peak, read_holder(r, item));
  json_array_foreach (replaced, i, item) KS_APPEND(space->replaced_at_peak, read_holder(r, item));
  json_array_foreach (remade, i, item)
    ks_profile_add_remade(r->profile, space, read_holder(r, item));
  json_array_foreach (left_live, i, item)
    ks_profile_add_left_live(r->profile, space, read_holder(r, item));
}

static void read_warning(reader *r, const json_t *object) {
  ks_profile_add_warning(r->profile, (ks_warning){ks_json_text(&r->in, object, "code", true),
                                                  ks_json_text(&r->in, object, "name", false),
                                                  ks_json_figure(&r->in, object, "count", false),
                                                  rank_member(r, object, "rank")});
}

static void read_array(reader *r, const json_t *root, const char *key, bool required,
                       void (*read_one)(reader *, const json_t *)) {
  const json_t *array = ks_json_member(&r->in, root, key, JSON_ARRAY, required);
  r->in.array = key;
  for (r->in.element = 0; r->in.element < json_array_size(array) && !r->in.failed; r->in.element++)
    read_one(r, json_array_get(array, r->in.element));
  r->in.array = NULL;
}

static void read_ranks(reader *r, const json_t *root) {
  ks_ranks *ranks = &r->profile->ranks;
  int count = ks_json_whole(&r->in, root, "ranks", 0);
  const char *ids = ks_json_text(&r->in, root, "rank_ids", false);
  if (*ids && !ks_ranks_parse(ranks, ids))
    ks_json_fault(&r->in, "rank_ids", "must read like \"0-3,7\"");
  if (!ranks->count) ks_ranks_add(ranks, (ks_rank_span){0, KS_MAX(count, 1) - 1});
  if (count && count != ranks->count)
    ks_json_fault(&r->in, "ranks", "does not agree with \"rank_ids\"");
}

static void read_run(reader *r, const json_t *root) {
  ks_run *run = &r->profile->run;
  r->profile->run_id = ks_json_text(&r->in, root, "run_id", false);
  r->profile->program = ks_json_text(&r->in, root, "program", false);
  read_fields(r, root, run, ks_run_fields);
  if (run->elapsed_sum == 0) run->elapsed_sum = run->elapsed * r->profile->ranks.count;
  run->complete = !json_is_false(ks_json_member(&r->in, root, "complete", JSON_TRUE, false));
  run->pid = ks_json_whole(&r->in, root, "pid", 0);
  int world_size = ks_json_whole(&r->in, root, "world_size", 0);
  run->world_size = KS_MAX(world_size, ks_ranks_last(&r->profile->ranks) + 1);
  if (json_object_get(root, "peak_rss")) run->rss = read_spread(r, root, "peak_rss", 0);

  const char *timing = ks_json_text(&r->in, root, "timing", false);
  run->timing = KS_TIMING_HOST;
  for (ks_timing mode = KS_TIMING_HOST; mode < KS_TIMING_COUNT; mode++)
    if (strcmp(timing, ks_timing_name(mode)) == 0) run->timing = mode;

  const json_t *backends = ks_json_member(&r->in, root, "backends", JSON_ARRAY, false), *value;
  size_t i;
  json_array_foreach (backends, i, value)
    for (ks_backend backend = 0; backend < KS_BACKEND_COUNT && json_is_string(value); backend++)
      if (strcmp(json_string_value(value), ks_backend_name(backend)) == 0)
        run->backends |= 1u << backend;

  json_t *metadata = ks_json_member(&r->in, root, "metadata", JSON_OBJECT, false);
  const char *key;
  json_object_foreach (metadata, key, value)
    if (json_is_string(value))
      ks_profile_add_metadata(r->profile,
                              (ks_setting){ks_intern(key), ks_intern(json_string_value(value))});
}

static void read_fact(reader *r, const char *key, const json_t *value) {
  if (json_is_string(value))
    ks_profile_add_origin(r->profile,
                          (ks_setting){ks_intern(key), ks_intern(json_string_value(value))});
}

static void read_origin(reader *r, const json_t *root) {
  json_t *origin = ks_json_member(&r->in, root, "origin", JSON_OBJECT, false), *section, *value;
  const char *key, *name;
  size_t i;
  json_object_foreach (origin, key, section) {
    read_fact(r, key, section);
    json_object_foreach (section, name, value) read_fact(r, ks_format("%s.%s", key, name), value);
    json_array_foreach (section, i, value) {
      bool is_named_by_value = ks_origin_form_of(key) == KS_ORIGIN_SET && json_is_string(value);
      read_fact(r,
                is_named_by_value ? ks_format("%s.%s", key, json_string_value(value))
                                  : ks_format("%s.%zu", key, i),
                value);
    }
  }
}

static bool read_profile(ks_profile *profile, const json_t *root, ks_error *error) {
  const char *format = json_string_value(json_object_get(root, "format"));
  if (!format || strcmp(format, KS_PROFILE_FORMAT) != 0)
    return KS_FAIL(error, "not a kscope profile: it lacks \"format\": \"%s\"", KS_PROFILE_FORMAT);
  reader r = {.in.error = error, .profile = profile};
  double version = ks_json_figure(&r.in, root, "version", true);
  if (version > KS_PROFILE_VERSION)
    return KS_FAIL(error, "format version %g is newer than this kscope, which reads up to %d",
                   version, KS_PROFILE_VERSION);
  if (version < 1) ks_json_fault(&r.in, "version", "must be at least 1");
  read_ranks(&r, root);
  read_run(&r, root);
  read_origin(&r, root);
  read_array(&r, root, "metrics", false, read_metric);
  read_values(&r, root, "run_metrics", KS_NO_NODE);
  read_array(&r, root, "counters", false, read_counter);
  read_array(&r, root, "tuning", false, read_tuning);
  read_array(&r, root, "nodes", true, read_node);
  read_array(&r, root, "memory", false, read_space);
  read_array(&r, root, "warnings", false, read_warning);
  ks_load_tables(&r.in, root, profile, r.nodes.at, r.nodes.count);
  ks_profile_derive(r.profile);
  free(r.nodes.at);
  return !r.in.failed;
}

static bool parse(ks_profile *profile, const ks_buffer *content, ks_error *error) {
  const json_t *root = ks_json_parse(content, error);
  bool loaded = root && read_profile(profile, root, error);
  ks_json_drop();
  return loaded;
}

bool ks_profile_parse(ks_profile *profile, const ks_buffer *content, ks_error *error) {
  *profile = ks_profile_empty();
  bool loaded = parse(profile, content, error);
  if (!loaded) ks_profile_free(profile);
  return loaded;
}

// The upper half of a first record's length is zero, which no JSON text has.
static bool has_timer_record(const ks_buffer *content) {
  const size_t at = sizeof(double) + 2;
  return content->size > at + 1 && !content->bytes[at] && !content->bytes[at + 1];
}

bool ks_profile_load(ks_profile *profile, const char *path, ks_error *error) {
  *profile = ks_profile_empty();
  ks_buffer content = {0};
  bool loaded = ks_file_read_whole(path, LARGEST_FILE_IN_MEBIBYTES, &content, error);
  bool is_timer_file = ks_ends_with(path, ".dat") || has_timer_record(&content);
  if (is_timer_file)
    profile->run_id =
        ks_format("%s%s", KS_TIMER_RUN_ID, ks_path_resolved(path) ? ks_path_resolved(path) : path);
  if (loaded && !(is_timer_file ? ks_dat_parse : parse)(profile, &content, error)) {
    loaded = KS_FAIL(error, "%s: %s", ks_path_shown(path), error->text);
    ks_profile_free(profile);
  }
  ks_buffer_free(&content);
  return loaded;
}
