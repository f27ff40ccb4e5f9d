// A partition proposes too many steps, and the weakest is dropped until all pass two tests. One is
// of the medians against the noise. The other counts values, so that a few slow runs in a row are
// no level where slow runs are common.
#include "analysis/study/steps.h"

#include "base/statistics.h"

#include <math.h>
#include <string.h>

#define CONFIDENCE 0.9999     // of the first test, since it is made for many labels and places
#define CHANCE_BY_COUNT 0.005 // of the second, for all places in a series together
#define MEDIAN_ERROR 1.25     // over that of a mean
#define WILD 3.0              // deviations, at which a value is clipped
#define FAR 6.0

enum { SHORTEST_LEVEL = 3, LONGEST_ODD_END = 4 };

static double median_of(const double *values, size_t from, size_t to, ks_values *scratch) {
  scratch->count = 0;
  for (size_t i = from; i < to; i++) KS_APPEND(*scratch, values[i]);
  return ks_median(scratch);
}

double ks_level_of(const double *values, size_t from, size_t to) {
  ks_values scratch = {0};
  double level = median_of(values, from, to, &scratch);
  free(scratch.at);
  return level;
}

// From the differences of neighbours, which a few steps hardly touch.
static double local_noise(const ks_noisy_series *series, ks_values *scratch) {
  const double median_difference = 0.9539; // of two normal values
  scratch->count = 0;
  for (size_t i = 1; i < series->count; i++)
    KS_APPEND(*scratch, fabs(series->values[i] - series->values[i - 1]));
  return fmax(ks_median(scratch) / median_difference, series->least_noise);
}

// Least squares with a penalty for each level, after the median of three has removed lone outliers.
static ks_steps proposed_steps(const ks_noisy_series *series, double noise, ks_values *scratch) {
  size_t count = series->count;
  struct {
    double sum, cost; // of the values before this one
    size_t start;     // of the last level among them
  } *upto = ks_zeroed(count + 1, sizeof *upto);
  for (size_t i = 0; i < count; i++) {
    size_t from = KS_MIN(i - (i > 0), count - 3);
    upto[i + 1].sum =
        upto[i].sum + median_of(series->values, from, from + 3, scratch) - series->values[0];
  }
  double penalty = fmax(3 * log((double)count) * noise * noise, pow(series->least_step, 2) / 2);
  for (size_t end = 1; end <= count; end++) {
    upto[end].cost = INFINITY;
    if (end < count && !series->may_start[end]) continue;
    for (size_t start = 0; start + SHORTEST_LEVEL <= end; start++) {
      double sum = upto[end].sum - upto[start].sum,
             cost = upto[start].cost + penalty - sum * sum / (double)(end - start);
      if (cost < upto[end].cost) upto[end].cost = cost, upto[end].start = start;
    }
  }
  ks_steps backwards = {0}, steps = {0};
  for (size_t at = upto[count].start; at; at = upto[at].start) KS_APPEND(backwards, at);
  for (size_t i = backwards.count; i-- > 0;) KS_APPEND(steps, backwards.at[i]);
  free(backwards.at);
  free(upto);
  return steps;
}

// Two levels side by side.
typedef struct {
  size_t from, at, to;
  double before, after;
} pair;

static pair pair_at(const ks_noisy_series *series, const ks_steps *steps, size_t i,
                    ks_values *scratch) {
  pair p = {.from = i ? steps->at[i - 1] : 0,
            .at = steps->at[i],
            .to = i + 1 < steps->count ? steps->at[i + 1] : series->count};
  p.before = median_of(series->values, p.from, p.at, scratch);
  p.after = median_of(series->values, p.at, p.to, scratch);
  return p;
}

// Noise only adds time, so a value above both levels says nothing, and one below them a lot.
static double misfit(double value, double level, double step) {
  return fmin(fabs(value - level), value > level ? step : 2 * step);
}

// Where the values as they are, and not their medians of three, change sides.
static size_t best_place(const ks_noisy_series *series, pair p) {
  double cost = 0, least = INFINITY, step = fabs(p.after - p.before);
  size_t best = p.at;
  for (size_t at = p.from + 1; at < p.to; at++) {
    double value = series->values[at - 1];
    cost += misfit(value, p.before, step) - misfit(value, p.after, step);
    if (series->may_start[at] && (cost < least || (cost == least && at == p.at)))
      least = cost, best = at;
  }
  return best;
}

// Round each level's median, with wild values clipped.
static double noise_round_levels(const ks_noisy_series *series, const ks_steps *steps, double local,
                                 ks_values *scratch) {
  double squares = 0;
  for (size_t i = 0, from = 0, to; i <= steps->count; i++, from = to) {
    to = i < steps->count ? steps->at[i] : series->count;
    double level = median_of(series->values, from, to, scratch);
    KS_EACH (value, *scratch) squares += pow(fmin(fabs(*value - level), WILD * local), 2);
  }
  return fmax(sqrt(squares / fmax((double)(series->count - steps->count - 1), 1)),
              series->least_noise);
}

// How many values lie between `low` and `high`, which may be in either order.
static double count_between(const double *values, size_t from, size_t to, double low, double high) {
  double count = 0;
  for (size_t i = from; i < to; i++)
    count += values[i] >= fmin(low, high) && values[i] <= fmax(low, high);
  return count;
}

// That the shorter level is only some of the longer one's strays in a row, by Chernoff's bound.
// Strays are scattered, so those values alone count for the level that lie close to it.
static double log_chance_by_count(const ks_noisy_series *series, pair p, double noise) {
  bool is_left = p.at - p.from < p.to - p.at,
       is_at_an_end = is_left ? !p.from : p.to == series->count;
  size_t own_from = is_left ? p.from : p.at, own_to = is_left ? p.at : p.to,
         other_from = is_left ? p.at : p.from, other_to = is_left ? p.to : p.at;
  double own = is_left ? p.before : p.after, other = is_left ? p.after : p.before,
         towards = own > other ? 1 : -1, half = fabs(own - other) / 2,
         length = (double)(own_to - own_from),
         share = count_between(series->values, own_from, own_to, own - towards * half,
                               own + towards * fmax(half, WILD * noise)) /
                 length,
         strays = count_between(series->values, other_from, other_to,
                                other + towards * fmin(half, WILD * noise), towards * INFINITY),
         usual = fmax((strays + 0.5) / (double)(other_to - other_from + 1), series->least_strays);
  if (share <= usual) return 0;
  double divergence =
      share * log(share / usual) + (share < 1 ? (1 - share) * log((1 - share) / (1 - usual)) : 0);
  return fmin(log(is_at_an_end ? 2 : (double)series->count) - length * divergence, 0);
}

// At least 1 for a step that passes every test.
static double strength(const ks_noisy_series *series, pair p, double noise, double needed_t) {
  if (KS_MIN(p.at - p.from, p.to - p.at) < SHORTEST_LEVEL) return 0;
  double step = fabs(p.after - p.before),
         error =
             MEDIAN_ERROR * noise * sqrt(1 / (double)(p.at - p.from) + 1 / (double)(p.to - p.at));
  return fmin(
      fmin(step / series->least_step, step / (series->least_separation * noise)),
      fmin(step / error / needed_t, log_chance_by_count(series, p, noise) / log(CHANCE_BY_COUNT)));
}

ks_steps ks_steps_in(const ks_noisy_series *series) {
  if (series->count < KS_FEWEST_FOR_A_STEP) return (ks_steps){0};
  ks_values scratch = {0};
  double local = local_noise(series, &scratch);
  ks_steps steps = proposed_steps(series, local, &scratch);
  while (steps.count) {
    for (size_t i = 0; i < steps.count; i++)
      steps.at[i] = best_place(series, pair_at(series, &steps, i, &scratch));
    double noise = noise_round_levels(series, &steps, local, &scratch), least = 1,
           needed_t = ks_student_t(CONFIDENCE, (double)(series->count - steps.count - 1));
    size_t weakest = steps.count;
    for (size_t i = 0; i < steps.count; i++) {
      double its = strength(series, pair_at(series, &steps, i, &scratch), noise, needed_t);
      if (its < least) least = its, weakest = i;
    }
    if (weakest == steps.count) break;
    steps.count--;
    memmove(steps.at + weakest, steps.at + weakest + 1, (steps.count - weakest) * sizeof *steps.at);
  }
  free(scratch.at);
  return steps;
}

size_t ks_odd_end_of(const ks_noisy_series *series, size_t from) {
  ks_values scratch = {0};
  size_t start = series->count;
  double lowest = INFINITY, highest = -INFINITY, noise = local_noise(series, &scratch);
  for (size_t at = series->count; at-- > from + LONGEST_ODD_END;) {
    if (series->count - at > LONGEST_ODD_END) break;
    lowest = fmin(lowest, series->values[at]);
    highest = fmax(highest, series->values[at]);
    if (!series->may_start[at]) continue;
    double level = median_of(series->values, from, at, &scratch),
           widest = fmax(scratch.at[scratch.count - 1] - level, level - scratch.at[0]);
    if (fmax(lowest - level, level - highest) >
        fmax(fmax(FAR * noise, 2 * widest), 2 * series->least_step))
      start = at;
  }
  free(scratch.at);
  return start;
}
