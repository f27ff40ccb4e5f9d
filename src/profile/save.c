#include "profile/save.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "profile/origin.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void put_fields(ks_buffer *out, const void *object, const ks_field *fields) {
  for (const ks_field *field = fields; field->key; field++)
    if (field->form >= KS_REQUIRED || ks_field_of(object, field) != 0)
      ks_json_number_member(out, field->key, ks_field_of(object, field));
}

static void put_node_index(ks_buffer *out, const char *key, uint32_t node) {
  ks_json_key(out, key);
  if (node == KS_NO_NODE)
    ks_put(out, "null");
  else
    ks_json_number(out, node);
}

static void put_spread(ks_buffer *out, const char *key, const ks_spread *spread,
                       const ks_profile *profile) {
  ks_json_key(out, key);
  ks_put(out, "{");
  ks_json_number_member(out, "min", ks_spread_min(spread, profile));
  ks_json_number_member(out, "max", spread->max);
  ks_json_number_member(out, "max_rank", spread->max_rank);
  ks_put(out, "}");
}

static void put_values(ks_buffer *out, const ks_profile *profile, const char *key, uint32_t node) {
  bool any = false;
  KS_EACH (metric, profile->metrics) {
    const double *value = ks_profile_value(profile, metric->name, node);
    if (!value) continue;
    if (!any) ks_printf(out, ", \"%s\": {", key);
    any = true;
    ks_json_number_member(out, metric->name, *value);
  }
  if (any) ks_put(out, "}");
}

static void put_node(ks_buffer *out, const ks_node *node, const ks_profile *profile) {
  ks_json_element(out, "  ");
  ks_put(out, "{");
  put_node_index(out, "parent", node->parent);
  ks_json_text_member(out, "kind", node->kind_name);
  ks_json_text_member(out, "name", node->name);
  put_fields(out, &node->is, ks_node_fields);
  ks_json_number_member(out, "min", node->is.min);
  ks_json_number_member(out, "max", node->is.max);
  ks_json_number_member(out, "stddev", node->is.stddev);
  if (profile->ranks.count > 1) put_spread(out, "rank_time", &node->is.rank_time, profile);
  if (profile->ranks.count > 1 && node->is.device_time > 0)
    put_spread(out, "rank_device_time", &node->is.rank_device_time, profile);
  put_values(out, profile, "metrics", ks_index_of(profile, node));
  if (node->route.to_space) {
    ks_json_text_member(out, "to_space", node->route.to_space);
    ks_json_text_member(out, "to_label", node->route.to_label);
    ks_json_text_member(out, "from_space", node->route.from_space);
    ks_json_text_member(out, "from_label", node->route.from_label);
  }
  if (node->is.running > 0) ks_json_number_member(out, "running_rank", node->is.running_rank);
  ks_put(out, node->is.open ? ", \"open\": true}" : "}");
}

static void put_holders(ks_buffer *out, const char *key, const ks_holders *holders) {
  ks_printf(out, ",\n   \"%s\": [", key);
  KS_EACH (holder, *holders) {
    ks_json_element(out, "    ");
    ks_put(out, "{");
    ks_json_text_member(out, "name", holder->name);
    put_node_index(out, "node", holder->node);
    ks_json_number_member(out, "bytes", holder->bytes);
    ks_json_number_member(out, "count", holder->count);
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

static void put_space(ks_buffer *out, const ks_space *space) {
  ks_json_element(out, "  ");
  ks_put(out, "{");
  ks_json_text_member(out, "space", space->name);
  ks_json_number_member(out, "peak", space->peak);
  ks_json_number_member(out, "peak_rank", space->peak_rank);
  put_node_index(out, "peak_node", space->peak_node);
  put_fields(out, space, ks_space_fields);
  ks_json_number_member(out, "timeline_step", space->timeline_step);
  ks_put(out, ",\n   \"timeline\": [");
  KS_EACH (bytes, space->timeline) {
    ks_json_element(out, NULL);
    ks_json_number(out, *bytes);
  }
  ks_put(out, "]");
  put_holders(out, "at_peak", &space->at_peak);
  put_holders(out, "left_live", &space->left_live);
  if (space->remade.count) put_holders(out, "remade", &space->remade);
  if (space->replaced_at_peak.count) put_holders(out, "replaced_at_peak", &space->replaced_at_peak);
  ks_put(out, "}");
}

static void put_warning(ks_buffer *out, const ks_warning *warning) {
  ks_json_element(out, "  ");
  ks_put(out, "{");
  ks_json_text_member(out, "code", warning->code);
  ks_json_text_member(out, "name", warning->name);
  ks_json_number_member(out, "count", warning->count);
  ks_json_number_member(out, "rank", warning->rank);
  ks_put(out, "}");
}

static void put_metrics(ks_buffer *out, const ks_profile *profile) {
  if (!profile->metrics.count) return;
  ks_put(out, ",\n \"metrics\": [");
  KS_EACH (metric, profile->metrics) {
    ks_json_element(out, "  ");
    ks_put(out, "{");
    ks_json_text_member(out, "name", metric->name);
    ks_json_text_member(out, "unit", metric->unit);
    ks_json_text_member(out, "group", metric->group);
    ks_json_text_member(out, "merge", ks_merge_rule_name(metric->rule));
    if (metric->is_inclusive) ks_put(out, ", \"inclusive\": true");
    if (ks_is_quotient(metric)) {
      ks_json_text_member(out, "dividend", metric->dividend);
      ks_json_text_member(out, "divisor", metric->divisor);
    }
    ks_put(out, "}");
  }
  ks_put(out, "]");
  put_values(out, profile, "run_metrics", KS_NO_NODE);
}

static void put_counters(ks_buffer *out, const ks_profile *profile) {
  if (!profile->counters.count) return;
  ks_put(out, ",\n \"counters\": [");
  KS_EACH (counter, profile->counters) {
    ks_json_element(out, "  ");
    ks_put(out, "{");
    ks_json_text_member(out, "name", counter->name);
    ks_json_text_member(out, "unit", counter->unit);
    put_fields(out, &counter->sample, ks_sample_fields);
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

// The first line says who wrote the file, which ks_profile_save reads back without a parser.
static const char *run_mark(const ks_profile *profile) {
  ks_buffer mark = {0};
  ks_printf(&mark, "{\"format\": \"%s\", \"version\": %d", KS_PROFILE_FORMAT, KS_PROFILE_VERSION);
  ks_json_text_member(&mark, "run_id", profile->run_id);
  return ks_buffer_intern(&mark);
}

static const char *process_mark(const ks_profile *profile) {
  return ks_format("%s, \"pid\": %d,\n", run_mark(profile), profile->run.pid);
}

static void put_run(ks_buffer *out, const ks_profile *profile) {
  const ks_run *run = &profile->run;
  ks_printf(out, "%s \"complete\": %s", process_mark(profile), run->complete ? "true" : "false");
  ks_json_text_member(out, "program", profile->program);
  ks_json_number_member(out, "ranks", profile->ranks.count);
  ks_json_text_member(out, "rank_ids", ks_ranks_text(&profile->ranks));
  ks_json_number_member(out, "world_size", run->world_size);
  ks_json_text_member(out, "timing", ks_timing_name(run->timing));
  ks_put(out, ",\n ");
  put_fields(out, run, ks_run_fields);
  if (run->rss.ranks) put_spread(out, "peak_rss", &run->rss, profile);
  ks_put(out, ",\n \"backends\": [");
  for (ks_backend backend = 0; backend < KS_BACKEND_COUNT; backend++) {
    if (!(run->backends >> backend & 1)) continue;
    ks_json_element(out, NULL);
    ks_json_string(out, ks_backend_name(backend));
  }
  ks_put(out, "]");
}

static void put_tunings(ks_buffer *out, const ks_profile *profile) {
  if (!profile->tunings.count) return;
  ks_put(out, ",\n \"tuning\": [");
  KS_EACH (tuning, profile->tunings) {
    ks_json_element(out, "  ");
    ks_put(out, "{");
    ks_json_text_member(out, "context", tuning->context);
    ks_json_text_member(out, "choice", tuning->choice);
    put_fields(out, tuning, ks_tuning_fields);
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

// Windows are many, and are measured to no better than a microsecond.
static void put_datum(ks_buffer *out, const ks_table_shape *shape, ks_column_type type,
                      const ks_datum *datum) {
  if (ks_column_is_text(type))
    ks_json_string(out, datum->text);
  else if (ks_column_is_figure(type))
    ks_json_number(out,
                   ks_table_has_windows(shape) ? round(datum->value * 1e6) / 1e6 : datum->value);
  else if (ks_column_is_reference(type) && datum->number == KS_NO_ROW)
    ks_put(out, "null");
  else
    ks_json_number(out, (double)datum->number);
}

static void put_table(ks_buffer *out, const ks_tables *tables, ks_table_id table) {
  const ks_table_shape *shape = &ks_table_shapes[table];
  ks_json_key(out, shape->name);
  ks_put(out, "{\"columns\": [");
  for (size_t column = 0; column < shape->width; column++) {
    ks_json_element(out, NULL);
    ks_json_string(out, shape->columns[column].name);
  }
  ks_put(out, "], \"rows\": [");
  for (size_t row = 0; row < ks_row_count(tables, table); row++) {
    ks_json_element(out, "");
    ks_put(out, "[");
    for (size_t column = 0; column < shape->width; column++) {
      ks_json_element(out, NULL);
      put_datum(out, shape, shape->columns[column].type, ks_row_at(tables, table, row) + column);
    }
    ks_put(out, "]");
  }
  ks_put(out, "]}");
}

void ks_profile_put_json(ks_buffer *out, const ks_profile *profile) {
  put_run(out, profile);
  ks_put(out, ",\n \"origin\": ");
  ks_origin_put_json(out, profile);
  put_metrics(out, profile);
  put_counters(out, profile);
  put_tunings(out, profile);
  ks_put(out, ",\n \"metadata\": {");
  KS_EACH (setting, profile->metadata) {
    ks_json_key(out, setting->key);
    ks_json_string(out, setting->value);
  }
  ks_put(out, "},\n \"nodes\": [");
  KS_EACH (node, profile->nodes) put_node(out, node, profile);
  ks_put(out, "],\n \"memory\": [");
  KS_EACH (space, profile->spaces) put_space(out, space);
  ks_put(out, "],\n \"warnings\": [");
  KS_EACH (warning, profile->warnings) put_warning(out, warning);
  ks_put(out, "],\n \"tables\": {");
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++)
    if (ks_row_count(&profile->tables, table)) put_table(out, &profile->tables, table);
  ks_put(out, "}}\n");
}

static bool is_of_another_task_of_the_array(const char *path, const ks_profile *profile) {
  enum { BEYOND_THE_ORIGIN = 1 << 18 };
  ks_buffer member = {0};
  KS_EACH (fact, profile->origin)
    if (strcmp(fact->key, "array_task") == 0) ks_json_string(&member, fact->value);
  if (!member.size) return false;
  const char *task = ks_format("\"array_task\": %s", ks_buffer_intern(&member));
  const char *array = ks_intern_bytes(task, strrchr(task, '_') + 1 - task);
  const char *start = ks_file_start(path, BEYOND_THE_ORIGIN);
  return strstr(start, array) && !strstr(start, task);
}

// A profile from before this process started is an earlier run's, and is replaced.
static bool belongs_to_another_process(const char *path, const ks_profile *profile) {
  double written = ks_file_date(path);
  if (written == 0) return false;
  const char *start = ks_file_start(path, strlen(process_mark(profile)));
  if (ks_starts_with(start, process_mark(profile)) || !strstr(start, KS_PROFILE_FORMAT))
    return false;
  double started = profile->run.exact_date > 0 ? profile->run.exact_date : profile->run.date + 1;
  return ks_starts_with(start, run_mark(profile)) || written > started ||
         is_of_another_task_of_the_array(path, profile);
}

// Processes that end together take turns at choosing a name. Shared file systems may lack flock.
// One that is killed in its turn leaves the file, so the wait has an end.
static const char *take_turn(const char *path) {
  enum { TRIES = 300, MICROSECONDS = 10000 };
  const char *turn = ks_format("%s/.%.200s.lock", ks_path_folder(path), ks_path_name(path));
  for (int try = 0; try < TRIES && mkdir(turn, 0777) != 0 && errno == EEXIST; try++)
    usleep(MICROSECONDS);
  return turn;
}

bool ks_profile_save(const ks_profile *profile, const char **path, ks_error *error) {
  ks_buffer json = {0};
  ks_profile_put_json(&json, profile);
  bool is_file = !ks_file_is_stream(*path);
  // A part has its rank in its name.
  const char *turn = is_file && !ks_profile_is_partial(profile) ? take_turn(*path) : NULL;
  const char *stem = ks_without_suffix(*path, ".json");
  for (int number = 2; is_file && belongs_to_another_process(*path, profile); number++)
    *path = ks_format("%s.%d.json", stem, number);
  bool saved = ks_file_write(*path, &json, error);
  if (turn) rmdir(turn);
  ks_buffer_free(&json);
  return saved;
}

const char *ks_default_output(const char *program, const char *run_id) {
  return ks_path_absolute(ks_format("kscope-%.100s-%s.json", ks_path_name(program), run_id));
}
