// From a row's measurements to its ratio, the interval round that, and a verdict.
#include "analysis/diff/comparison.h"

#include "base/statistics.h"
#include "base/units.h"

#include <math.h>

#define CONFIDENCE 0.975     // on each side
#define CLEARLY 0.8 // the margin of a clearly more precise estimate
#define LEAST_NOISE 0.02     // by which any two runs differ
#define LOADED_NOISE 0.06    // and more on a busy machine; three times that where sizes vary
#define MOST_DISTURBANCE 1.5 // by a shared core or cache
// Shares of the run: a change that counts at all, and one that a gate must know of.
#define NEGLIGIBLE 0.001
#define WORTH_A_GATE 0.01
#define WITNESS_SHARE 0.03


// A ratio from `least` to `most`, each of which may be 1 + `margin` times more or less.
typedef struct {
  double least, most, margin;
  double deviation; // of a single pair of runs
} interval;

// The least change that it allows.
static double ratio_of(interval found) { return fmin(fmax(found.least, 1), found.most); }

typedef struct {
  double mean, error; // the second is a share of the first
  double kept, sampling_error;
} side_mean;

// A disturbance only ever slows a run, so the slowest quarter are set aside.
static size_t runs_kept(size_t count) { return count - count / 4; }

// A trimmed mean with Yuen's standard error, which counts those set aside as the slowest kept.
static side_mean mean_of(const ks_comparison *c, const ks_diff_row *row, bool is_after, ks_total total, bool is_in_cycles) {
  ks_values values = {0};
  double sampling_error = 0;
  for (size_t run = 0; run < c->diff.runs.count; run++) {
    if (ks_is_after(c, run) != is_after) continue;
    KS_APPEND(values, row->of_run[run].totals[total] * (is_in_cycles ? c->paces[0] / c->paces[run] : 1));
    sampling_error = hypot(sampling_error, row->of_run[run].error);
  }
  KS_SORT(values, ks_doubles_ascending);
  size_t kept = runs_kept(values.count);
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

// A label is no witness for itself, since its longer calls may truly have become slower.
static double disturbance_of(const ks_comparison *c, const ks_diff_row *row, ks_total total) {
  if (row->is_on_device) return 0;
  double witnessed = c->witnesses[c->witnesses[0].row == row].disagreement;
  double by_load = total == KS_ALL_CALLS || !row->has_own_spread ? c->load_margin : 0;
  return hypot(witnessed, by_load) * (total == KS_QUICK_CALLS ? 1 - row->alike : 1);
}

// A side with one run is taken to scatter as the other does.
static interval interval_in(const ks_comparison *c, const ks_diff_row *row, ks_total total, bool is_in_cycles) { side_mean before = mean_of(c, row, false, total, is_in_cycles), after = mean_of(c, row, true, total, is_in_cycles);
  if (before.kept == 1) before.error = after.error * sqrt(after.kept);
  if (after.kept == 1) after.error = before.error * sqrt(before.kept);
  double freedom = before.kept + after.kept - 2, error = hypot(before.error, after.error);
  double pairs = 2 / (1 / before.kept + 1 / after.kept);
  double sampling_error = hypot(before.sampling_error, after.sampling_error);
  double scatter =
      fmax(freedom > 0 ? ks_student_t(CONFIDENCE, freedom) * error : 0, 2 * sampling_error);
  double by_load = disturbance_of(c, row, total);
  double ratio = ks_ratio(after.mean, before.mean);
  return (interval){ratio, ratio, hypot(scatter, hypot(LEAST_NOISE / sqrt(pairs), by_load)),
                    fmax(error, sampling_error) * sqrt(pairs)};
}

static interval both(interval one, interval other) {
  return (interval){fmin(one.least, other.least), fmax(one.most, other.most), fmin(one.margin, other.margin), fmin(one.deviation, other.deviation)};
}

// Computing follows the clock's rate, and waiting for memory does not. The scatter may show which
// this row does.
static interval interval_of(const ks_comparison *c, const ks_diff_row *row, ks_total total) {
  interval in_seconds = interval_in(c, row, total, false);
  if (!c->paces || row->is_on_device) return in_seconds;
  interval in_cycles = interval_in(c, row, total, true);
  if (in_cycles.margin < CLEARLY * in_seconds.margin) return in_cycles;
  return in_seconds.margin < CLEARLY * in_cycles.margin ? in_seconds : both(in_seconds, in_cycles);
}

static double gap_between(double ratio, double other) {
  return ks_ratio(fabs(ratio - other), fmin(ratio, other));
}

void ks_find_witnesses(ks_comparison *c) {
  KS_EACH (row, c->labels) {
    if (!row->has_own_spread || row->is_on_device || row->alike < 0.5 ||
        row->of_run->cost < WITNESS_SHARE * c->whole.of_run->cost)
      continue;
    __typeof__(*c->witnesses) one = {row, gap_between(interval_in(c, row, KS_USUAL_CALLS, false).least, interval_in(c, row, KS_QUICK_CALLS, false).least)};
    if (one.disagreement <= c->witnesses[1].disagreement) continue;
    bool leads = one.disagreement > c->witnesses[0].disagreement;
    c->witnesses[1] = leads ? c->witnesses[0] : one;
    if (leads) c->witnesses[0] = one;
  }
}

// One pair of runs has no scatter to go by. But a disturbance makes the totals disagree, up to a
// point, so the change is the least that they agree on, and the interval covers both.
static interval of_one_pair(const ks_comparison *c, const ks_diff_row *row,
                            const interval *by_total) {
  interval usual = by_total[KS_USUAL_CALLS], quick = by_total[KS_QUICK_CALLS];
  quick.least = fmax(quick.least, usual.least / MOST_DISTURBANCE);
  quick.most = fmin(quick.most, usual.most * MOST_DISTURBANCE);
  interval found = both(usual, quick);
  double by_load = !row->is_on_device && c->diff.is_loaded ? LOADED_NOISE * (3 - 2 * row->alike) : 0;
  found.margin += by_load;
  found.deviation = fmax(found.deviation, (LEAST_NOISE + by_load) / 2); // a guess, until there are repeats
  return found;
}

// Lepski's rule: a blinder total is used only if it is clearly more precise, and agrees with all
// before it. So a slowdown that it would miss still counts, where the runs can show it.
static interval best_of(const ks_comparison *c, const ks_diff_row *row) {
  
  interval by_total[KS_TOTAL_COUNT];
  for (ks_total total = 0; total < KS_TOTAL_COUNT; total++)
    by_total[total] = interval_of(c, row, total);
  if (c->diff.runs.count == 2) return of_one_pair(c, row, by_total);
  interval best = by_total[KS_ALL_CALLS];
  for (const interval *one = by_total + 1; one < by_total + KS_TOTAL_COUNT; one++) {
    bool agrees = true;
    for (const interval *fuller = by_total; fuller < one; fuller++)
      agrees &= gap_between(ratio_of(*one), ratio_of(*fuller)) <= one->margin + fuller->margin;
    if (agrees && one->margin < CLEARLY * best.margin) best = *one;
  }
  return best;
}

static int runs_to_decide(const ks_comparison *c, interval found) {
  const double with_room = 0.7; // so that most such experiments decide, and not half of them
  double limit = fmax(c->diff.limit, LEAST_NOISE), growth = fmax(ratio_of(found) - 1, 0);
  double wanted = with_room * (growth > limit ? growth : fmax(limit - growth, limit / 2));
  size_t runs = KS_MIN(c->diff.runs.count_before, c->diff.runs.count - c->diff.runs.count_before);
  for (runs = KS_MAX(runs + 1, 3); runs < KS_TOO_MANY_RUNS; runs++) {
    double kept = (double)runs_kept(runs);
    if (ks_student_t(CONFIDENCE, 2 * kept - 2) * found.deviation / sqrt(kept) <= wanted) break;
  }
  return (int)runs;
}

static bool passes_limit(const ks_diff *diff, const ks_change *change, double ratio) {
  return ratio > 1 + diff->limit &&
         (ratio - 1) * change->before.cost >= WORTH_A_GATE * diff->whole.before.cost;
}

bool ks_is_over_limit(const ks_diff *diff, const ks_change *change) {
  return change->verdict == KS_SLOWER && passes_limit(diff, change, change->ratio.value);
}

static void judge(const ks_comparison *c, ks_change *change, interval found) {
  const ks_diff *diff = &c->diff;
  double ratio = ratio_of(found);
  change->ratio =
      (ks_estimate){ratio, found.least / (1 + found.margin), found.most * (1 + found.margin)};
  double least = NEGLIGIBLE * fmin(diff->whole.before.cost, diff->whole.after.cost);
  if (ratio == 0) { // one side took no time
    change->verdict = fabs(ks_difference(change)) <= least ? KS_WITHIN_NOISE
                      : ks_difference(change) > 0          ? KS_SLOWER
                                                           : KS_FASTER;
    return;
  }
  bool is_sure = change->ratio.low > 1 || change->ratio.high < 1;
  bool may_pass_limit = passes_limit(diff, change, change->ratio.high);
  if (is_sure && fabs(ratio - 1) * change->before.cost > least)
    change->verdict = ratio > 1 ? KS_SLOWER : KS_FASTER;
  else
    change->verdict = may_pass_limit || passes_limit(diff, change, 1 / change->ratio.low) ? KS_UNDECIDED : KS_WITHIN_NOISE;
  if (may_pass_limit && !ks_is_over_limit(diff, change))
    change->runs_to_decide = runs_to_decide(c, found);
}

ks_change ks_judge_row(const ks_comparison *c, ks_diff_row *row) {
  for (size_t run = 0; run < c->diff.runs.count; run++) {
    ks_side *side = ks_side_of_run(c, row, run);
    const ks_measurement *measured = &row->of_run[run];
    double weight =
        c->weights[run] *
        (c->diff.is_loaded ? ks_ratio(measured->totals[KS_USUAL_CALLS], measured->cost) : 1);
    side->cost += weight * measured->cost;
    side->self += weight * measured->self;
    side->calls += c->weights[run] * row->of_run[run].calls;
  }
  ks_change change = row->change;
  if (change.before.name && change.after.name)
    judge(c, &change, best_of(c, row));
  else
    change.verdict = change.after.name ? KS_APPEARED : KS_VANISHED;
  free(row->of_run);
  return change;
}

const char *ks_verdict_name(ks_verdict_of_change verdict) {
  static const char *const names[] = {"noise", "slower", "faster", "new", "gone", "undecided"};
  return names[verdict];
}
