#include "profile/load.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "profile/dat.h"
#include "profile/merge.h"
#include "profile/metrics.h"
#include "profile/save.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#define LARGEST_FILE_IN_MEBIBYTES 1024
#define LARGEST_FIGURE 1e30

// Reading goes on after a fault with harmless values, and the first fault is the one reported.
typedef struct {
  ks_profile *profile;
  ks_error *error;
  bool failed;
  const char *array; // where the reader is, for messages
  size_t element;
  KS_ARRAY(uint32_t) nodes; // by position in the file
} reader;

static void fault(reader *r, const char *key, const char *problem) {
  if (r->failed) return;
  r->failed = true;
  if (r->array)
    ks_error_set(r->error, "%s[%zu]: \"%s\" %s", r->array, r->element, key, problem);
  else
    ks_error_set(r->error, "\"%s\" %s", key, problem);
}

// The member if it has the type; absent and null count as missing.
static json_t *member(reader *r, const json_t *object, const char *key, json_type type,
                      bool required) {
  static const char *const complaints[] = {[JSON_OBJECT] = "must be an object",
                                           [JSON_ARRAY] = "must be an array",
                                           [JSON_STRING] = "must be a string",
                                           [JSON_REAL] = "must be a number",
                                           [JSON_TRUE] = "must be true or false"};
  json_t *value = json_object_get(object, key);
  if (!value || json_is_null(value)) {
    if (required) fault(r, key, "is missing");
    return NULL;
  }
  if (json_typeof(value) == type || (type == JSON_TRUE && json_is_boolean(value))) return value;
  fault(r, key, complaints[type]);
  return NULL;
}

static double checked(reader *r, const char *key, double value, double least) {
  if (value >= least && value <= LARGEST_FIGURE) return value;
  fault(r, key, value < 0 && least == 0 ? "must not be negative" : "is out of range");
  return 0;
}

static double number(reader *r, const json_t *object, const char *key, bool required) {
  return checked(r, key, json_number_value(member(r, object, key, JSON_REAL, required)), 0);
}

static int whole(reader *r, const json_t *object, const char *key, int fallback) {
  const json_t *given = member(r, object, key, JSON_REAL, false);
  double value = json_number_value(given);
  if (given && (value < 0 || value > KS_MAX_RANK || value != floor(value)))
    fault(r, key, "must be a whole number in range");
  return given && !r->failed ? (int)value : fallback;
}

static const char *from_hexadecimal(reader *r, const char *key, const char *digits) {
  size_t length = strlen(digits);
  if (length % 2 || strspn(digits, "0123456789abcdefABCDEF") != length)
    fault(r, key, "must be pairs of hexadecimal digits");
  ks_buffer bytes = {0};
  for (size_t i = 0; i < length && !r->failed; i += 2)
    ks_put_repeated(&bytes, (char)strtol((char[]){digits[i], digits[i + 1], 0}, NULL, 16), 1);
  return ks_buffer_intern(&bytes);
}

static const char *text(reader *r, const json_t *object, const char *key, bool required) {
  const char *value = json_string_value(member(r, object, key, JSON_STRING, required));
  if (value && strstr(value, "\xef\xbf\xbd")) {
    const char *raw_key = ks_format("%s_hex", key);
    const char *raw = json_string_value(member(r, object, raw_key, JSON_STRING, false));
    if (raw) return from_hexadecimal(r, raw_key, raw);
  }
  return ks_intern(value ? value : "");
}

static uint32_t node_index(reader *r, const json_t *object, const char *key) {
  int position = whole(r, object, key, -1);
  if (position < 0) return KS_NO_NODE;
  if ((size_t)position < r->nodes.count) return r->nodes.at[position];
  fault(r, key, "must be the index of an earlier node");
  return KS_NO_NODE;
}

static void read_fields(reader *r, const json_t *object, void *into, const ks_field *fields) {
  for (const ks_field *field = fields; field->key; field++) {
    const json_t *value = member(r, object, field->key, JSON_REAL, field->form == KS_REQUIRED);
    *ks_field_in(into, field) = checked(
        r, field->key, json_number_value(value),
        field->form == KS_SIGNED || field->form == KS_OPTIONAL_SIGNED ? -LARGEST_FIGURE : 0);
  }
}

// Without rank statistics, the sum is taken as spread evenly.
static ks_spread read_spread(reader *r, const json_t *object, const char *key, double sum) {
  const ks_ranks *ranks = &r->profile->ranks;
  const json_t *given = member(r, object, key, JSON_OBJECT, false);
  ks_spread spread = ks_spread_of(sum / ranks->count, ks_ranks_first(ranks));
  if (given)
    spread = (ks_spread){.min = number(r, given, "min", true),
                         .max = number(r, given, "max", true),
                         .max_rank = whole(r, given, "max_rank", spread.max_rank)};
  if (ranks->count == 1) spread.max_rank = ks_ranks_first(ranks);
  spread.ranks = ranks->count;
  return spread;
}

static int rank_member(reader *r, const json_t *object, const char *key) {
  const ks_ranks *ranks = &r->profile->ranks;
  int rank = whole(r, object, key, ks_ranks_first(ranks));
  return ranks->count == 1 ? ks_ranks_first(ranks) : rank;
}

static void read_values(reader *r, const json_t *object, const char *key, uint32_t node) {
  json_t *values = member(r, object, key, JSON_OBJECT, false), *value;
  const char *name;
  json_object_foreach (values, name, value)
    ks_profile_add_value(
        r->profile, (ks_metric_value){ks_intern(name), node,
                                      checked(r, name, json_number_value(value), -LARGEST_FIGURE)});
}

static void read_metric(reader *r, const json_t *object) {
  ks_metric metric = {text(r, object, "name", true),
                      text(r, object, "unit", false),
                      text(r, object, "group", false),
                      KS_MERGE_SUM,
                      json_is_true(member(r, object, "inclusive", JSON_TRUE, false)),
                      text(r, object, "dividend", false),
                      text(r, object, "divisor", false)};
  for (ks_merge_rule rule = 0; rule < KS_MERGE_RULE_COUNT; rule++)
    if (strcmp(text(r, object, "merge", false), ks_merge_rule_name(rule)) == 0) metric.rule = rule;
  ks_profile_add_metric(r->profile, metric);
}

static void read_counter(reader *r, const json_t *object) {
  ks_counter *counter =
      ks_profile_counter(r->profile, text(r, object, "name", true), text(r, object, "unit", false));
  read_fields(r, object, &counter->sample, ks_sample_fields);
}

static void read_tuning(reader *r, const json_t *object) {
  ks_tuning tuning = {.context = text(r, object, "context", true),
                      .choice = text(r, object, "choice", true)};
  read_fields(r, object, &tuning, ks_tuning_fields);
  tuning.ranks = KS_MAX(tuning.ranks, 1);
  ks_profile_add_tuning(r->profile, &tuning);
}

static void read_node(reader *r, const json_t *object) {
  ks_figures figures = {.min = number(r, object, "min", false),
                        .max = number(r, object, "max", false),
                        .stddev = number(r, object, "stddev", false),
                        .running_rank = rank_member(r, object, "running_rank"),
                        .open = json_is_true(member(r, object, "open", JSON_TRUE, false))};
  uint32_t parent = node_index(r, object, "parent");
  const char *kind = text(r, object, "kind", true), *name = text(r, object, "name", true);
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
    node->route =
        (ks_route){text(r, object, "to_space", true), text(r, object, "to_label", false),
                   text(r, object, "from_space", true), text(r, object, "from_label", false)};
}

static ks_holder read_holder(reader *r, const json_t *object) {
  return (ks_holder){text(r, object, "name", true), node_index(r, object, "node"),
                     number(r, object, "bytes", true), number(r, object, "count", false)};
}

static void read_space(reader *r, const json_t *object) {
  ks_space *space = ks_profile_space(r->profile, text(r, object, "space", true));
  read_fields(r, object, space, ks_space_fields);
  space->peak = number(r, object, "peak", true);
  space->peak_rank = rank_member(r, object, "peak_rank");
  space->peak_node = node_index(r, object, "peak_node");
  space->timeline_step = number(r, object, "timeline_step", false);
  const json_t *timeline = member(r, object, "timeline", JSON_ARRAY, false);
  const json_t *at_peak = member(r, object, "at_peak", JSON_ARRAY, false);
  const json_t *replaced = member(r, object, "replaced_at_peak", JSON_ARRAY, false);
  const json_t *remade = member(r, object, "remade", JSON_ARRAY, false);
  const json_t *left_live = member(r, object, "left_live", JSON_ARRAY, false), *item;
  size_t i;
  json_array_foreach (timeline, i, item)
    KS_APPEND(space->timeline, checked(r, "timeline", json_number_value(item), 0));
  json_array_foreach (at_peak, i, item) KS_APPEND(space->at_peak, read_holder(r, item));
  json_array_foreach (replaced, i, item) KS_APPEND(space->replaced_at_peak, read_holder(r, item));
  json_array_foreach (remade, i, item)
    ks_profile_add_remade(r->profile, space, read_holder(r, item));
  json_array_foreach (left_live, i, item)
    ks_profile_add_left_live(r->profile, space, read_holder(r, item));
}

static void read_warning(reader *r, const json_t *object) {
  ks_profile_add_warning(
      r->profile, (ks_warning){text(r, object, "code", true), text(r, object, "name", false),
                               number(r, object, "count", false), rank_member(r, object, "rank")});
}

static void read_array(reader *r, const json_t *root, const char *key, bool required,
                       void (*read_one)(reader *, const json_t *)) {
  const json_t *array = member(r, root, key, JSON_ARRAY, required);
  r->array = key;
  for (r->element = 0; r->element < json_array_size(array) && !r->failed; r->element++)
    read_one(r, json_array_get(array, r->element));
  r->array = NULL;
}

static void read_ranks(reader *r, const json_t *root) {
  ks_ranks *ranks = &r->profile->ranks;
  int count = whole(r, root, "ranks", 0);
  const char *ids = text(r, root, "rank_ids", false);
  if (*ids && !ks_ranks_parse(ranks, ids)) fault(r, "rank_ids", "must read like \"0-3,7\"");
  if (!ranks->count) ks_ranks_add(ranks, (ks_rank_span){0, KS_MAX(count, 1) - 1});
  if (count && count != ranks->count) fault(r, "ranks", "does not agree with \"rank_ids\"");
}

static void read_run(reader *r, const json_t *root) {
  ks_run *run = &r->profile->run;
  r->profile->run_id = text(r, root, "run_id", false);
  r->profile->program = text(r, root, "program", false);
  read_fields(r, root, run, ks_run_fields);
  if (run->elapsed_sum == 0) run->elapsed_sum = run->elapsed * r->profile->ranks.count;
  run->complete = !json_is_false(member(r, root, "complete", JSON_TRUE, false));
  run->pid = whole(r, root, "pid", 0);
  int world_size = whole(r, root, "world_size", 0);
  run->world_size = KS_MAX(world_size, ks_ranks_last(&r->profile->ranks) + 1);
  if (json_object_get(root, "peak_rss")) run->rss = read_spread(r, root, "peak_rss", 0);

  const char *timing = text(r, root, "timing", false);
  run->timing = KS_TIMING_HOST;
  for (ks_timing mode = KS_TIMING_HOST; mode < KS_TIMING_COUNT; mode++)
    if (strcmp(timing, ks_timing_name(mode)) == 0) run->timing = mode;

  const json_t *backends = member(r, root, "backends", JSON_ARRAY, false), *value;
  size_t i;
  json_array_foreach (backends, i, value)
    for (ks_backend backend = 0; backend < KS_BACKEND_COUNT && json_is_string(value); backend++)
      if (strcmp(json_string_value(value), ks_backend_name(backend)) == 0)
        run->backends |= 1u << backend;

  json_t *metadata = member(r, root, "metadata", JSON_OBJECT, false);
  const char *key;
  json_object_foreach (metadata, key, value)
    if (json_is_string(value))
      ks_profile_add_metadata(r->profile,
                              (ks_setting){ks_intern(key), ks_intern(json_string_value(value))});
}

static bool read_profile(ks_profile *profile, const json_t *root, ks_error *error) {
  const char *format = json_string_value(json_object_get(root, "format"));
  if (!format || strcmp(format, KS_PROFILE_FORMAT) != 0)
    return KS_FAIL(error, "not a kscope profile: it lacks \"format\": \"%s\"", KS_PROFILE_FORMAT);
  reader r = {.profile = profile, .error = error};
  double version = number(&r, root, "version", true);
  if (version > KS_PROFILE_VERSION)
    return KS_FAIL(error, "format version %g is newer than this kscope, which reads up to %d",
                   version, KS_PROFILE_VERSION);
  if (version < 1) fault(&r, "version", "must be at least 1");
  read_ranks(&r, root);
  read_run(&r, root);
  read_array(&r, root, "metrics", false, read_metric);
  read_values(&r, root, "run_metrics", KS_NO_NODE);
  read_array(&r, root, "counters", false, read_counter);
  read_array(&r, root, "tuning", false, read_tuning);
  read_array(&r, root, "nodes", true, read_node);
  read_array(&r, root, "memory", false, read_space);
  read_array(&r, root, "warnings", false, read_warning);
  ks_profile_derive(r.profile);
  free(r.nodes.at);
  return !r.failed;
}

// A document is dropped whole, so its many small values come from a few large blocks.
static KS_ARRAY(char *) blocks;
static size_t block_left;

static void *take_from_block(size_t size) {
  enum { BLOCK = 1 << 16, ALIGNMENT = 8 };
  size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (size > block_left) {
    block_left = KS_MAX(size, BLOCK);
    char *block = malloc(block_left);
    if (!block) ks_out_of_memory();
    KS_APPEND(blocks, block);
  }
  block_left -= size;
  return blocks.at[blocks.count - 1] + block_left;
}

static void leave_in_block(void *value) {}

static void drop_blocks(void) {
  KS_EACH (block, blocks) free(*block);
  blocks.count = block_left = 0;
}

// A cut inside a number or a word looks like any bad token, except for where it is.
static bool is_truncated(const ks_buffer *content, const json_error_t *problem) {
  return json_error_code(problem) == json_error_premature_end_of_input ||
         ((size_t)problem->position >= content->size && content->bytes[0] == '{' &&
          json_error_code(problem) != json_error_end_of_input_expected);
}

static bool parse(ks_profile *profile, const ks_buffer *content, ks_error *error) {
  if (content->size == 0) return KS_FAIL(error, "the file is empty");
  size_t skipped = ks_starts_with(content->bytes, "\xef\xbb\xbf") ? 3 : 0;
  json_error_t problem;
  json_set_alloc_funcs(take_from_block, leave_in_block);
  json_t *root = json_loadb(content->bytes + skipped, content->size - skipped,
                            JSON_DECODE_INT_AS_REAL, &problem);
  if (!root && is_truncated(content, &problem))
    ks_error_set(error, "truncated: the file ends early, in line %d", problem.line);
  else if (!root)
    ks_error_set(error, "not valid JSON, in line %d: %s", problem.line, problem.text);
  bool loaded = root && read_profile(profile, root, error);
  drop_blocks();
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
