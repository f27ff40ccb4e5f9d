// All of a study as JSON, for scripts.
#include "report/study/study.h"

#include "base/json.h"
#include "base/units.h"

static void open_member(ks_buffer *out, const char *key, const char *bracket) {
  ks_json_key(out, key);
  ks_put(out, bracket);
}

static void open_item(ks_buffer *out, const char *indent) {
  ks_json_element(out, indent);
  ks_put(out, "{");
}

static void put_texts(ks_buffer *out, const char *key, const ks_strings *texts) {
  open_member(out, key, "[");
  KS_EACH (text, *texts) {
    ks_json_element(out, NULL);
    ks_json_string(out, *text);
  }
  ks_put(out, "]");
}

// The factors with a role from `first` to `last`. A value that is unknown is null.
static void put_setup(ks_buffer *out, const ks_study *study, size_t run, ks_factor_role first,
                      ks_factor_role last) {
  open_member(out, "setup", "{");
  KS_EACH (factor, study->factors) {
    if (factor->role < first || factor->role > last) continue;
    ks_json_key(out, factor->name);
    if (factor->values[run])
      ks_json_string(out, factor->values[run]);
    else
      ks_put(out, "null");
  }
  ks_put(out, "}");
}

static void put_resources(ks_buffer *out, const ks_digest *run, double date) {
  ks_json_number_member(out, "ranks", run->ranks);
  ks_json_number_member(out, "threads", run->threads);
  ks_json_number_member(out, "gpus", run->gpus);
  ks_json_number_member(out, "date", date);
}

static void put_seconds(ks_buffer *out, const ks_study *study, const ks_study_series *series,
                        const ks_study_point *point, const ks_study_label *label) {
  ks_typical seconds = ks_seconds_at(study, point, label);
  double first = ks_seconds_at(study, series->points.at, label).median;
  ks_json_number_member(out, "seconds", seconds.median);
  ks_json_number_member(out, "spread", seconds.spread);
  ks_json_number_member(out, "min", seconds.min);
  ks_json_number_member(out, "max", seconds.max);
  if (first == 0 || seconds.median == 0) return;
  ks_json_number_member(out, "speedup", ks_speedup(study, series, point, first, seconds.median));
  if (ks_is_scaling(study))
    ks_json_number_member(out, "efficiency", ks_scaling_efficiency(point, first, seconds.median));
}

static void put_site(ks_buffer *out, ks_source_line site) {
  if (!site.function) return;
  open_member(out, "site", "{");
  ks_json_text_member(out, "function", site.function);
  ks_json_text_member(out, "file", site.file);
  ks_json_number_member(out, "line", site.line);
  ks_put(out, "}");
}

static void put_name(ks_buffer *out, const ks_study_label *label) {
  ks_json_text_member(out, "kind", label ? label->kind_name : "run");
  ks_json_text_member(out, "name", label ? label->name : "the run");
}

static void put_limits(ks_buffer *out, const ks_study_point *point) {
  open_member(out, "limits", "[");
  KS_EACH (limit, point->limits) {
    open_item(out, "    ");
    ks_json_text_member(out, "code", limit->code);
    if (limit->label) put_name(out, limit->label);
    ks_json_number_member(out, "seconds", limit->seconds);
    ks_json_text_member(out, "title", limit->title);
    ks_json_text_member(out, "evidence", limit->evidence);
    put_site(out, limit->site);
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

static void put_point(ks_buffer *out, const ks_study *study, const ks_study_series *series,
                      const ks_study_point *point, const bool *is_shown) {
  open_item(out, "  ");
  ks_json_text_member(out, "name", point->name);
  put_setup(out, study, point->runs.at[0], KS_IS_AXIS, KS_FOLLOWS_AXIS);
  put_resources(out, point->typical, point->date);
  ks_json_number_member(out, "repeats", (double)point->runs.count);
  put_seconds(out, study, series, point, NULL);
  open_member(out, "account", "{");
  for (ks_spending on = 0; on < KS_SPENDING_COUNT; on++)
    ks_json_number_member(out, ks_spending_names[on].key, point->spent[on]);
  ks_put(out, "}");
  put_limits(out, point);
  open_member(out, "labels", "[");
  for (size_t row = 0; row < study->labels.count; row++) {
    if (!is_shown[row]) continue;
    open_item(out, "    ");
    put_name(out, &study->labels.at[row]);
    put_seconds(out, study, series, point, &study->labels.at[row]);
    ks_json_number_member(out, "mean_rank_seconds", point->labels[row].mean);
    ks_json_number_member(out, "calls", point->labels[row].calls);
    ks_put(out, "}");
  }
  ks_put(out, "]}");
}

static void put_changes(ks_buffer *out, const ks_study_series *series) {
  open_member(out, "changes", "[");
  KS_EACH (change, series->changes) {
    open_item(out, "  ");
    put_name(out, change->label);
    ks_json_text_member(out, "point", series->points.at[change->point].name);
    ks_json_text_member(out, "file", change->run->path);
    ks_json_text_member(out, "previous_file", change->previous->path);
    ks_json_number_member(out, "date", change->run->date);
    ks_json_number_member(out, "before", change->before);
    ks_json_number_member(out, "after", change->after);
    ks_json_number_member(out, "calls_before", change->calls_before);
    ks_json_number_member(out, "calls_after", change->calls_after);
    ks_json_flag_member(out, "confirmed", change->is_confirmed);
    if (change->also) ks_json_text_member(out, "also", change->also);
    if (change->label) put_site(out, change->label->site);
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

static void put_series(ks_buffer *out, const ks_study *study, const ks_study_series *series,
                       const ks_style *style) {
  bool *is_shown = ks_zeroed(study->labels.count, sizeof *is_shown);
  for (size_t row = 0; row < study->labels.count; row++)
    is_shown[row] = ks_is_label_shown(series, row, style);
  open_item(out, " ");
  ks_json_text_member(out, "name", series->name);
  put_setup(out, study, series->points.at->runs.at[0], KS_SPLITS_SERIES, KS_FOLLOWS_SERIES);
  ks_json_text_member(out, "unit", series->unit);
  open_member(out, "points", "[");
  KS_EACH (point, series->points) put_point(out, study, series, point, is_shown);
  ks_put(out, "]");
  put_changes(out, series);
  ks_put(out, "}");
  free(is_shown);
}

static void put_runs(ks_buffer *out, const ks_study *study) {
  open_member(out, "runs", "[");
  KS_EACH (series, study->series)
    KS_EACH (point, series->points)
      KS_EACH (index, point->runs) {
        const ks_digest *run = &study->runs.at[*index];
        open_item(out, " ");
        ks_json_text_member(out, "file", run->path);
        ks_json_text_member(out, "series", series->name);
        ks_json_text_member(out, "point", point->name);
        put_setup(out, study, *index, KS_IS_AXIS, KS_IS_IGNORED);
        put_resources(out, run, run->date);
        ks_json_number_member(out, "seconds", run->elapsed);
        ks_put(out, "}");
      }
  ks_put(out, "]");
}

static void put_factors(ks_buffer *out, const ks_study *study) {
  static const char *const roles[] = {"axis", "series", "follows-series", "follows-axis",
                                      "ignored"};
  open_member(out, "varies", "[");
  KS_EACH (factor, study->factors) {
    open_item(out, " ");
    ks_json_text_member(out, "name", factor->name);
    ks_json_text_member(out, "role", roles[factor->role]);
    ks_json_number_member(out, "count", (double)factor->count);
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

void ks_study_json(ks_buffer *out, const ks_study *study, const ks_style *style) {
  ks_put(out, "{\"format\": \"kscope-study\", \"version\": 1");
  ks_json_text_member(out, "program", study->program);
  ks_json_text_member(out, "kind", ks_study_kind_name(study->kind));
  ks_json_text_member(out, "axis", study->axis);
  put_factors(out, study);
  put_texts(out, "notes", &study->notes);
  open_member(out, "left_out", "[");
  KS_EACH (one, study->left_out) {
    open_item(out, " ");
    ks_json_text_member(out, "file", one->path);
    ks_json_text_member(out, "reason", one->reason);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  open_member(out, "series", "[");
  KS_EACH (series, study->series) put_series(out, study, series, style);
  ks_put(out, "]");
  put_runs(out, study);
  ks_put(out, "}\n");
}
