// What keeps each point from ideal scaling: the account's parts and their labels, each against what
// it would take if it scaled ideally from the first point.
#include "analysis/study/stages.h"

#include "base/units.h"

#include <math.h>

#define GOOD_EFFICIENCY 0.95 // if any of its runs reaches it, nothing is said to limit a point
#define LEAST_LOSS 0.02      // of a point's time
#define LEAST_SHARE 0.05     // of all that it loses

enum { MOST_LIMITS = 8, MOST_RUNS_READ_AGAIN = 100 };

static int by_seconds(const void *a, const void *b) {
  return ks_descending(((const ks_limit *)a)->seconds, ((const ks_limit *)b)->seconds);
}

static void add_limit(const ks_scaling_step *step, ks_study_point *point, ks_spending spending,
                      ks_limit limit) {
  ks_explain_limit(&limit, spending, step);
  KS_APPEND(point->limits, limit);
}

static void add_spending(const ks_scaling_step *step, ks_study_point *point, ks_spending spending,
                         double least) {
  double left = point->spent[spending] - step->first->spent[spending] * point->ideal;
  if (left < least) return;
  KS_EACH (label, step->study->labels) {
    size_t row = (size_t)(label - step->study->labels.at);
    const ks_label_figures *now = &point->labels[row];
    double lost = now->spent - step->first->labels[row].spent * point->ideal,
           noise = label->kind == KS_FUNCTION
                       ? 3 * ks_sampling_error(now->spent, step->study->sample_period) /
                             sqrt(point->typical->ranks)
                       : 0;
    if (now->spending != spending || lost < fmax(least, noise)) continue;
    add_limit(step, point, spending, (ks_limit){.label = label, .seconds = lost});
    left -= lost;
  }
  if (left >= least) add_limit(step, point, spending, (ks_limit){.seconds = left});
}

// One run's host code is another's unexplained time, if only one of them had its stacks sampled.
static bool have_like_accounts(const ks_digest *a, const ks_digest *b) {
  return a->is_sampled == b->is_sampled && a->is_on_gpu == b->is_on_gpu;
}

static void find_limits_of(ks_scaling_step step, ks_study_point *point,
                           const ks_study_request *request, bool may_read) {
  const ks_study_point *first = step.first;
  double ideal = first->seconds.median * point->ideal, lost = point->seconds.median - ideal;
  if (ideal >= GOOD_EFFICIENCY * point->seconds.min) return;
  ks_profile profile;
  ks_error unused; // the file was read before, and without it there is only less to say
  bool is_read = may_read && request->load(&profile, point->typical->path, &unused);
  step.profile = is_read ? &profile : NULL;
  double least = fmax(LEAST_LOSS * point->seconds.median, LEAST_SHARE * lost);
  for (ks_spending on = 0; on < KS_SPENDING_COUNT; on++)
    if (on <= KS_SPENT_IN_COPIES || have_like_accounts(first->typical, point->typical))
      add_spending(&step, point, on, least);
  KS_SORT(point->limits, by_seconds);
  point->limits.count = KS_MIN(point->limits.count, MOST_LIMITS);
  if (is_read) ks_profile_free(&profile);
}

// The largest point. In a grid, ranks and threads stop for different reasons, so the most of each.
static void feature_points(ks_study_series *series) {
  ks_study_point *first = series->points.at, *last = first + series->points.count - 1,
                 *most_ranks = first, *most_threads = first, *fastest = last;
  KS_EACH (point, series->points) {
    if (point->typical->threads == first->typical->threads) most_ranks = point;
    if (point->typical->ranks == first->typical->ranks) most_threads = point;
    if (point->units == last->units && point->seconds.median < fastest->seconds.median)
      fastest = point;
  }
  fastest->is_featured = true;
  // A lack of cores hides all else, so the largest point that had enough is explained too.
  ks_study_point *uncrowded = fastest;
  while (uncrowded > first && ks_is_crowded(uncrowded)) uncrowded--;
  uncrowded->is_featured = true;
  if (most_ranks != first && most_threads != first)
    most_ranks->is_featured = most_threads->is_featured = true;
  first->is_featured = false;
  if (fastest == first && last != first) last->is_featured = true;
}

void ks_find_limits(ks_study *study, ks_study_series *series, const ks_study_request *request) {
  size_t points = 0;
  KS_EACH (one, study->series) points += one->points.count;
  feature_points(series);
  KS_EACH (point, series->points) {
    ks_scaling_step step = {study, series, series->points.at, point, NULL};
    if (point != step.first)
      find_limits_of(step, point, request, point->is_featured || points <= MOST_RUNS_READ_AGAIN);
    if (point->is_featured && !have_like_accounts(step.first->typical, point->typical))
      ks_study_note(study,
                    "The runs of %s and of %s were not measured alike, so only their kernels and "
                    "copies can be named as limits.",
                    step.first->name, point->name);
  }
}
