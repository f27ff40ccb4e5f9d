// Runs grouped into series and points, with the medians of each point's repeats.
#include "analysis/study/stages.h"

#include "base/intern.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

// The median deviation of a very few values is often near zero by chance, so their range stands in.
ks_typical ks_typical_of(ks_values *values) {
  static const double ranges[] = {1, 1, 1.128, 1.693, 2.059}; // of so many standard normal values
  ks_typical typical = {.median = ks_median(values)};
  if (!values->count) return typical;
  typical.min = values->at[0];
  typical.max = values->at[values->count - 1];
  typical.spread = values->count < KS_COUNT(ranges)
                       ? (typical.max - typical.min) / ranges[values->count]
                       : ks_robust_deviation(values);
  return typical;
}

// Of one member of `count` items of `size` bytes.
static ks_typical typical_across(ks_values *scratch, const void *first, size_t count, size_t size) {
  scratch->count = 0;
  for (size_t i = 0; i < count; i++)
    KS_APPEND(*scratch, *(const double *)((const char *)first + i * size));
  return ks_typical_of(scratch);
}

// A run that lacks a label counts as zero.
static void sum_up_labels(const ks_study *study, ks_study_point *point) {
  size_t rows = study->labels.count, repeats = point->runs.count;
  point->labels = ks_zeroed(rows, sizeof *point->labels);
  struct {
    double seconds, on_core, mean, calls, spent;
  } *all = ks_zeroed(rows * repeats, sizeof *all);
  for (size_t repeat = 0; repeat < repeats; repeat++)
    KS_EACH (label, study->runs.at[point->runs.at[repeat]].labels) {
      __typeof__(all) sum = &all[label->row * repeats + repeat];
      sum->seconds += label->seconds;
      sum->on_core += label->on_core;
      sum->mean += label->mean;
      sum->calls += label->calls;
      sum->spent += label->spent;
      if (label->spent > 0) point->labels[label->row].spending = label->spending;
    }
  ks_values scratch = {0};
  for (size_t row = 0; row < rows; row++) {
    __typeof__(all) its = &all[row * repeats];
    ks_label_figures *figures = &point->labels[row];
    figures->seconds = typical_across(&scratch, &its->seconds, repeats, sizeof *its);
    figures->on_core = typical_across(&scratch, &its->on_core, repeats, sizeof *its).median;
    figures->mean = typical_across(&scratch, &its->mean, repeats, sizeof *its).median;
    figures->calls = typical_across(&scratch, &its->calls, repeats, sizeof *its).median;
    figures->spent = typical_across(&scratch, &its->spent, repeats, sizeof *its).median;
  }
  free(scratch.at);
  free(all);
}

static void sum_up(const ks_study *study, ks_study_point *point) {
  ks_values values = {0};
  KS_EACH (run, point->runs) KS_APPEND(values, study->runs.at[*run].elapsed);
  point->seconds = ks_typical_of(&values);
  point->typical = &study->runs.at[point->runs.at[0]];
  point->date = point->typical->date;
  KS_EACH (index, point->runs) {
    const ks_digest *run = &study->runs.at[*index];
    if (fabs(run->elapsed - point->seconds.median) <
        fabs(point->typical->elapsed - point->seconds.median))
      point->typical = run;
  }
  for (ks_spending on = 0; on < KS_SPENDING_COUNT; on++) {
    values.count = 0;
    KS_EACH (run, point->runs) KS_APPEND(values, study->runs.at[*run].spent[on]);
    point->spent[on] = ks_median(&values);
  }
  free(values.at);
  sum_up_labels(study, point);
}

static const char *counted(const char *count, const char *plural) {
  return ks_format("%s %s", count, strcmp(count, "1") ? plural : ks_without_suffix(plural, "s"));
}

static const char *name_by(const ks_study *study, ks_factor_role role, size_t run) {
  ks_strings pieces = {0};
  KS_EACH (factor, study->factors) {
    if (factor->role != role) continue;
    const char *value = ks_shown_value(factor, run);
    bool is_bare = role == KS_IS_AXIS && study->kind == KS_HISTORY;
    KS_APPEND(pieces, factor->topic == KS_OF_RESOURCES ? counted(value, factor->name)
                      : is_bare                        ? value
                                                       : ks_format("%s%c%s", factor->name,
                                            *factor->name == '-' ? ' ' : '=', value));
  }
  const char *name = ks_join(&pieces, ", ");
  free(pieces.at);
  return *name || role != KS_IS_AXIS ? name : ks_date_text(study->runs.at[run].date);
}

static bool varies_in(const ks_study_series *series, const ks_factor *factor) {
  KS_EACH (point, series->points)
    if (factor->values[point->runs.at[0]] != factor->values[series->points.at->runs.at[0]])
      return true;
  return false;
}

// Where the GPUs vary they are what is scaled. Else it is the product of the axis's factors.
static void count_units(const ks_study *study, ks_study_series *series) {
  KS_ARRAY(const ks_factor *) scaled = {0};
  KS_EACH (factor, study->factors) {
    if (factor->role != KS_IS_AXIS || !varies_in(series, factor)) continue;
    bool is_counted = true;
    KS_EACH (point, series->points)
      is_counted &= ks_number_in(factor->values[point->runs.at[0]]) > 0;
    if (is_counted && ks_factor_is(factor, KS_OF_RESOURCES, "GPUs")) scaled.count = 0;
    if (is_counted) KS_APPEND(scaled, factor);
  }
  series->unit = scaled.count > 1 ? "cores" : scaled.count ? scaled.at[0]->name : study->axis;
  KS_EACH (point, series->points) {
    point->units = scaled.count || ks_is_scaling(study);
    KS_EACH (factor, scaled) point->units *= ks_number_in((*factor)->values[point->runs.at[0]]);
  }
  free(scaled.at);
}

static int by_units(const void *a, const void *b) {
  const ks_study_point *left = a, *right = b;
  int order = ks_descending(right->units, left->units);
  if (!order) order = ks_descending(right->typical->threads, left->typical->threads);
  return order ? order : ks_descending((double)right->runs.at[0], (double)left->runs.at[0]);
}

static void put_in_order(const ks_study *study, ks_study_series *series) {
  series->unit = study->axis;
  if (study->kind != KS_HISTORY) {
    count_units(study, series);
    KS_SORT(series->points, by_units);
  }
  KS_EACH (point, series->points)
    point->ideal = study->kind == KS_STRONG_SCALING ? series->points.at->units / point->units : 1;
}

static int by_name(const void *a, const void *b) {
  return strverscmp(((const ks_study_series *)a)->name, ((const ks_study_series *)b)->name);
}

void ks_make_series(ks_study *study) {
  ks_grouping series = ks_grouped_by_role(study, KS_SPLITS_SERIES),
              axis = ks_grouped_by_role(study, KS_IS_AXIS);
  ks_map places = {0};
  for (size_t run = 0; run < study->runs.count; run++) {
    if (series.of[run] == study->series.count)
      KS_APPEND(study->series, (ks_study_series){.name = name_by(study, KS_SPLITS_SERIES, run)});
    ks_study_series *its = &study->series.at[series.of[run]];
    // With no factor for an axis, it is the date.
    size_t along = axis.count > 1 ? axis.of[run] : run,
           *place = ks_map_at(&places, (ks_key){.number = along * series.count + series.of[run]});
    KS_APPEND_ONCE(its->points, place, (ks_study_point){.name = name_by(study, KS_IS_AXIS, run)});
    KS_APPEND(its->points.at[*place - 1].runs, run);
  }
  KS_EACH (one, study->series) {
    KS_EACH (point, one->points) sum_up(study, point);
    put_in_order(study, one);
  }
  KS_SORT(study->series, by_name);
  ks_map_free(&places);
  free(series.of);
  free(axis.of);
}
