// The stages of a study, in their order. Only this folder includes this.
#pragma once

#include "analysis/study/study.h"

// Runs in groups, which are numbered in the order of their first runs.
typedef struct {
  size_t *of; // for each run
  size_t count, runs;
} ks_grouping;

ks_grouping ks_one_group(size_t runs);
// Splits each group by a text for each run.
void ks_split_groups(ks_grouping *groups, const char *const *values);
size_t ks_count_if_split(const ks_grouping *groups, const char *const *values);
// Whether no group has two known values.
bool ks_groups_determine(const ks_grouping *groups, const char *const *values);
ks_grouping ks_grouped_by_role(const ks_study *study, ks_factor_role role);

// Finds the facts that vary. All start as KS_SPLITS_SERIES.
void ks_find_factors(ks_study *study);
ks_factor *ks_factor_named(const ks_study *study, const char *name, ks_error *error);
bool ks_factor_is(const ks_factor *factor, ks_setup_topic topic, const char *keys); // a list
// The number that a value is, or 0 if it is not a positive one.
double ks_number_in(const char *value);

// Ignores the factors that only tell repeats apart, except for one that is to be the axis.
void ks_ignore_names(ks_study *study, const ks_factor *spared);
// Chooses the kind of study, its axis, and each factor's role.
bool ks_plan_study(ks_study *study, const ks_study_request *request, ks_error *error);

void ks_find_study_labels(ks_study *study);
void ks_make_series(ks_study *study);
void ks_find_limits(ks_study *study, ks_study_series *series, const ks_study_request *request);
void ks_find_changes(ks_study *study, ks_study_series *series);

static inline bool ks_is_crowded(const ks_study_point *point) {
  return point->spent[KS_SPENT_WITHOUT_CORE] > 0.2 * point->seconds.median;
}

// What a limit's evidence is drawn from.
typedef struct {
  const ks_study *study;
  const ks_study_series *series;
  const ks_study_point *first, *point;
  const ks_profile *profile; // the point's typical run, or NULL
} ks_scaling_step;

// Fills in all but the seconds and the label, which may be NULL.
void ks_explain_limit(ks_limit *limit, ks_spending spending, const ks_scaling_step *step);

KS_PRINTF(2) void ks_study_note(ks_study *study, const char *format, ...);
