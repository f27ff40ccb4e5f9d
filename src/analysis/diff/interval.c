#include "analysis/diff/interval.h"

#include "base/statistics.h"
#include "base/units.h"

#include <math.h>

#define CLEARLY 0.8 // the margin of a clearly more precise estimate
#define PRECISE_ENOUGH 0.04
#define LOADED_NOISE 0.04    // of one pair on a busy machine; three times that where sizes vary
#define NOISE_BY_LOSS 0.3    // or this part of the time without a core, which left caches cold
#define MOST_DISTURBANCE 1.5 // by a shared core or cache
#define MOST_FELT 3.0 // code that waits on caches feels a shared core more than the pace does
#define REFERENCE_SHARE 0.03 // of the run

// One total of one row, brought to the earlier side's pace as far as it is taken to follow that.
typedef struct {
  const ks_comparison *c;
  const ks_diff_row *row;
  ks_total total;
  ks_pace follows; // the powers of each
} series;

static double value_in(series s, size_t run) {
  const ks_pace *paces = s.c->paces;
  double value = s.row->of_run[run].totals[s.total];
  if (!paces) return value;
  return value / pow(paces[run].clock, s.follows.clock) /
         pow(paces[run].sharing, s.follows.sharing);
}

typedef struct {
  double mean, error; // the errors are shares of the mean
  double kept, sampling_error;
} side_mean;

// A disturbance only ever slows a run, so up to a quarter of the sorted values are set aside as
// wild. They must lie far beyond the others: mere slow runs show what the machine can do by itself.
static size_t runs_kept(const ks_values *values) {
  const double wild = 40; // over the number of values, since the range of few says little
  size_t kept = values->count - values->count / 4;
  for (; kept < values->count; kept++) {
    double range = values->at[kept - 1] - values->at[0];
    if (values->at[kept] - values->at[kept - 1] > range * wild / (double)kept) break;
  }
  return kept;
}

// A trimmed mean with Yuen's standard error, which counts those set aside as the slowest kept.
static side_mean mean_of(series s, bool is_after) {
  ks_values values = {0};
  double sampling_error = 0;
  for (size_t run = 0; run < s.c->diff.runs.count; run++) {
    if (ks_is_after(s.c, run) != is_after) continue;
    KS_APPEND(values, value_in(s, run));
    sampling_error = hypot(sampling_error, s.row->of_run[run].error);
  }
  KS_SORT(values, ks_doubles_ascending);
  size_t kept = runs_kept(&values);
  double sum = 0, clamped_mean = 0, squares = 0, count = (double)values.count;
  for (size_t i = 0; i < values.count; i++) {
    if (i < kept) sum += values.at[i];
    clamped_mean += values.at[KS_MIN(i, kept - 1)] / count;
  }
  for (size_t i = 0; i < values.count; i++)
    squares += pow(values.at[KS_MIN(i, kept - 1)] - clamped_mean, 2);
  free(values.at);
  double n = (double)kept, mean = sum / n;
  return (side_mean){mean, ks_ratio(sqrt(ks_ratio(squares, n * (n - 1))), mean), n,
                     ks_ratio(sampling_error / count, mean)};
}

// The share of a series that disturbances move. They leave the quick calls of a fixed size alone.
static double exposure_of(series s) {
  return s.row->is_on_device ? 0 : s.total == KS_QUICK_CALLS ? 1 - s.row->alike : 1;
}

// A label is no reference for itself, since its longer calls may truly have become slower.
static double disturbance_of(series s) {
  double by_reference = s.c->references[s.c->references[0].row == s.row].disagreement;
  double by_load = s.total == KS_ALL_CALLS || !s.row->has_own_spread ? s.c->load_margin : 0;
  if (s.row->change.part && s.c->paces) by_load = hypot(by_load, s.c->diff.core_speed - 1);
  return hypot(by_reference, by_load) * exposure_of(s);
}

// A side with one run is taken to scatter as the other does.
static ks_interval by_scatter(series s) {
  side_mean before = mean_of(s, false), after = mean_of(s, true);
  if (before.kept == 1) before.error = after.error * sqrt(after.kept);
  if (after.kept == 1) after.error = before.error * sqrt(before.kept);
  double freedom = before.kept + after.kept - 2, error = hypot(before.error, after.error);
  double pairs = 2 / (1 / before.kept + 1 / after.kept);
  double sampling_error = hypot(before.sampling_error, after.sampling_error);
  double scatter =
      fmax(freedom > 0 ? ks_student_t(KS_CONFIDENCE, freedom) * error : 0, 2 * sampling_error);
  double ratio = ks_ratio(after.mean, before.mean);
  // Errors as shares understate what a side with hardly a sample may have missed.
  if (ratio > 0 && fabs(ratio - 1) < 2 * hypot(before.sampling_error, ratio * after.sampling_error))
    scatter = fmax(scatter, fmax(ratio, 1 / ratio) - 1);
  return (ks_interval){ratio, ratio,
                       hypot(scatter, hypot(KS_LEAST_NOISE / sqrt(pairs), disturbance_of(s))),
                       fmax(error, sampling_error) * sqrt(pairs), s.follows};
}

static ks_interval both(ks_interval one, ks_interval other) {
  return (ks_interval){fmin(one.least, other.least),
                       fmax(one.most, other.most),
                       fmin(one.margin, other.margin),
                       fmin(one.deviation, other.deviation),
                       {(one.follows.clock + other.follows.clock) / 2,
                        (one.follows.sharing + other.follows.sharing) / 2}};
}

// The slope of a series over the sharing of the core, in logarithms and within the sides, and its
// standard error. False if the runs cannot show it.
static bool regress(series s, double *slope, double *error) {
  const ks_compared_runs *runs = &s.c->diff.runs;
  double xx = 0, xy = 0, yy = 0;
  for (size_t first = 0, end = runs->count_before; first < runs->count;
       first = end, end = runs->count) {
    double x_sum = 0, y_sum = 0, count = (double)(end - first);
    for (size_t run = first; run < end; run++) {
      double x = log(s.c->paces[run].sharing), y = log(value_in(s, run) / value_in(s, first));
      x_sum += x, y_sum += y, xx += x * x, xy += x * y, yy += y * y;
    }
    xx -= x_sum * x_sum / count, xy -= x_sum * y_sum / count, yy -= y_sum * y_sum / count;
  }
  *slope = xy / xx;
  *error = sqrt(fmax(yy - xy * *slope, 0) / xx / ((double)runs->count - 3));
  return runs->count > 4 && xx > 1e-9 && isfinite(*slope) && isfinite(*error);
}

// A control variate: what a busy second thread on the core explains is neither noise nor change.
static ks_interval with_sharing(series s) {
  double slope, error;
  if (!regress(s, &slope, &error)) slope = error = exposure_of(s);
  ks_interval ends[2];
  for (int end = 0; end < 2; end++) {
    s.follows.sharing = fmin(fmax(end ? slope + error : slope - error, 0), MOST_FELT);
    ends[end] = by_scatter(s);
  }
  return both(ends[0], ends[1]);
}

// Computing follows the clock's rate, and waiting for memory does not. The scatter may show which
// this row does. The account stays as it was measured, so that it adds up.
static ks_interval with_pace(const ks_comparison *c, const ks_diff_row *row, ks_total total) {
  series s = {c, row, .total = total};
  if (!c->paces || row->is_on_device || row->change.part) return by_scatter(s);
  ks_interval in_seconds = with_sharing(s);
  s.follows.clock = 1;
  ks_interval in_cycles = with_sharing(s);
  if (in_cycles.margin < CLEARLY * in_seconds.margin) return in_cycles;
  return in_seconds.margin < CLEARLY * in_cycles.margin ? in_seconds : both(in_seconds, in_cycles);
}

static double gap_between(ks_interval one, ks_interval other) {
  return fmax(ks_ratio(fmax(one.least, other.least), fmin(one.most, other.most)) - 1, 0);
}

void ks_find_references(ks_comparison *c) {
  if (c->diff.runs.count > 2) return; // the scatter of repeats tells more
  ks_reference most[2] = {0};
  KS_EACH (row, c->labels) {
    if (!row->has_own_spread || row->is_on_device || row->alike < 0.5 ||
        row->of_run->cost < REFERENCE_SHARE * c->whole.of_run->cost)
      continue;
    ks_interval usual = with_pace(c, row, KS_USUAL_CALLS);
    ks_reference one = {row, gap_between(usual, with_pace(c, row, KS_QUICK_CALLS))};
    if (one.disagreement <= most[1].disagreement) continue;
    bool leads = one.disagreement > most[0].disagreement;
    most[1] = leads ? most[0] : one;
    if (leads) most[0] = one;
  }
  memcpy(c->references, most, sizeof most);
}

// One pair of runs has no scatter to go by. But a disturbance makes the totals disagree, up to a
// point, so the interval covers both.
static ks_interval of_one_pair(const ks_comparison *c, const ks_diff_row *row) {
  ks_interval usual = with_pace(c, row, KS_USUAL_CALLS), quick = with_pace(c, row, KS_QUICK_CALLS);
  quick.least = fmax(quick.least, usual.least / MOST_DISTURBANCE);
  quick.most = fmin(quick.most, usual.most * MOST_DISTURBANCE);
  ks_interval found = both(usual, quick);
  double lost = 1 - fmin(c->on_core[0], c->on_core[1]),
         noise = fmax(LOADED_NOISE, lost * NOISE_BY_LOSS),
         by_load = !row->is_on_device && c->diff.is_loaded ? noise * (3 - 2 * row->alike) : 0;
  found.margin += by_load;
  found.deviation =
      fmax(found.deviation, (KS_LEAST_NOISE + by_load) / 2); // a guess, until there are repeats
  return found;
}

// Lepski's rule: a later total is used only if the earlier ones are imprecise, it is clearly more
// precise, and it agrees with them. So a slowdown that it would miss counts if the runs show it.
ks_interval ks_interval_of(const ks_comparison *c, const ks_diff_row *row) {
  if (c->diff.runs.count == 2) return of_one_pair(c, row);
  ks_interval by_total[KS_TOTAL_COUNT], best = {.margin = INFINITY};
  for (ks_total total = 0; total < KS_TOTAL_COUNT; total++) {
    ks_interval one = by_total[total] = with_pace(c, row, total);
    bool agrees = true;
    for (ks_total fuller = 0; fuller < total; fuller++)
      agrees &= gap_between(one, by_total[fuller]) <= one.margin + by_total[fuller].margin;
    if (total == KS_ALL_CALLS || (agrees && one.margin < CLEARLY * best.margin)) best = one;
    if (best.margin < PRECISE_ENOUGH) break;
  }
  return best;
}

void ks_steady_costs(const ks_comparison *c, ks_diff_row *row) {
  series s = {c, row, KS_USUAL_CALLS, with_pace(c, row, KS_USUAL_CALLS).follows};
  for (size_t run = 0; run < c->diff.runs.count; run++) {
    ks_measurement *measured = &row->of_run[run];
    measured->self *= ks_ratio(value_in(s, run), measured->cost);
    measured->cost = value_in(s, run);
  }
}
