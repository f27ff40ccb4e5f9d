// A study as one table: for each point the run, the parts of its account, and its labels.
#include "report/study/study.h"

#include "base/intern.h"
#include "base/json.h"
#include "base/spelling.h"
#include "report/csv.h"

#include <math.h>

#define COLUMNS                                                                                    \
  "series,point,ranks,threads,gpus,date,repeats,kind,name,seconds,spread,min,max,"                 \
  "mean_rank_seconds,calls,speedup,efficiency,change,over_ranks"

typedef struct {
  const ks_study *study;
  const ks_study_series *series;
  const ks_study_point *point;
  ks_buffer start, end; // of each of the point's rows
} rows;

static bool has_column(const ks_factor *factor) {
  return factor->topic != KS_OF_RESOURCES && factor->role != KS_IS_IGNORED;
}

static void put_text(ks_buffer *out, const char *text) {
  ks_put(out, ",");
  ks_put_csv_text(out, text);
}

// What is not a number is left empty.
static void put_numbers(ks_buffer *out, const double *numbers, size_t count) {
  for (size_t i = 0; i < count; i++) {
    ks_put(out, ",");
    if (!isnan(numbers[i])) ks_json_number(out, numbers[i]);
  }
}

static void put_row(ks_buffer *out, const rows *r, const char *kind, const char *name,
                    ks_label_figures figures, double first, double change) {
  ks_typical seconds = figures.seconds;
  bool has_ratio = first > 0 && seconds.median > 0;
  const double numbers[] = {
      seconds.median,
      seconds.spread,
      seconds.min,
      seconds.max,
      figures.mean,
      figures.calls,
      has_ratio ? ks_speedup(r->study, r->series, r->point, first, seconds.median) : NAN,
      has_ratio && ks_is_scaling(r->study) ? ks_scaling_efficiency(r->point, first, seconds.median)
                                           : NAN,
      change};
  ks_put(out, ks_buffer_text(&r->start));
  put_text(out, kind);
  put_text(out, name);
  put_numbers(out, numbers, KS_COUNT(numbers));
  put_text(out, strcmp(kind, "account") == 0 ? "mean" : "max");
  ks_put(out, ks_buffer_text(&r->end));
}

static double change_at(const rows *r, const ks_study_label *label) {
  KS_EACH (change, r->series->changes)
    if (change->label == label && change->is_confirmed &&
        &r->series->points.at[change->point] == r->point)
      return change->after - change->before;
  return NAN;
}

static void put_point(ks_buffer *out, rows r, const bool *is_shown) {
  const ks_study_point *point = r.point, *first = r.series->points.at;
  const double counts[] = {point->typical->ranks, point->typical->threads, point->typical->gpus,
                           point->date, (double)point->runs.count};
  ks_put_csv_text(&r.start, r.series->name);
  put_text(&r.start, point->name);
  put_numbers(&r.start, counts, KS_COUNT(counts));
  KS_EACH (factor, r.study->factors)
    if (has_column(factor))
      put_text(&r.end, factor->values[point->runs.at[0]] ? factor->values[point->runs.at[0]] : "");
  ks_put(&r.end, "\n");
  put_row(out, &r, "run", "the run", (ks_label_figures){point->seconds, .mean = NAN, .calls = NAN},
          first->seconds.median, change_at(&r, NULL));
  for (ks_spending on = 0; on < KS_SPENDING_COUNT; on++)
    put_row(out, &r, "account", ks_spending_names[on].key,
            (ks_label_figures){
                {point->spent[on], NAN, NAN, NAN}, .mean = point->spent[on], .calls = NAN},
            first->spent[on], NAN);
  KS_EACH (label, r.study->labels) {
    size_t row = (size_t)(label - r.study->labels.at);
    if (is_shown[row])
      put_row(out, &r, label->kind_name, label->name, point->labels[row],
              first->labels[row].seconds.median, change_at(&r, label));
  }
  ks_buffer_free(&r.start);
  ks_buffer_free(&r.end);
}

void ks_study_csv(ks_buffer *out, const ks_study *study, const ks_style *style) {
  bool *is_shown = ks_zeroed(study->labels.count, sizeof *is_shown);
  ks_put(out, COLUMNS);
  KS_EACH (factor, study->factors)
    if (has_column(factor))
      put_text(out, ks_list_has(COLUMNS, factor->name) ? ks_format("setup %s", factor->name)
                                                       : factor->name);
  ks_put(out, "\n");
  KS_EACH (series, study->series) {
    for (size_t row = 0; row < study->labels.count; row++)
      is_shown[row] = ks_is_label_shown(series, row, style);
    KS_EACH (point, series->points)
      put_point(out, (rows){study, series, point, {0}, {0}}, is_shown);
  }
  free(is_shown);
}
