// A row's figures, and the verdict on its interval.
#include "analysis/diff/interval.h"

#include "base/statistics.h"
#include "base/units.h"

#include <math.h>

// Shares of the run: a change that counts at all, and one that a gate must know of.
#define NEGLIGIBLE 0.001
#define WORTH_A_GATE 0.01

static int runs_to_decide(const ks_comparison *c, ks_interval found) {
  const double with_room = 0.7; // so that most such experiments decide, and not half of them
  double limit = c->diff.limit, growth = fmax(ks_ratio_of(found) - 1, 0);
  double wanted = with_room * (growth > limit ? growth : fmax(limit - growth, limit / 2));
  size_t runs = KS_MIN(c->diff.runs.count_before, c->diff.runs.count - c->diff.runs.count_before);
  for (runs = KS_MAX(runs + 1, 3); runs < KS_TOO_MANY_RUNS; runs++) {
    double count = (double)runs;
    if (ks_student_t(KS_CONFIDENCE, 2 * count - 2) * found.deviation / sqrt(count) <= wanted) break;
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

static void judge(const ks_comparison *c, ks_change *change, ks_interval found) {
  const ks_diff *diff = &c->diff;
  // No row is called slower whose times say faster, or the reverse.
  double shown = ks_ratio(change->after.cost, change->before.cost);
  if (found.least > 1 && shown > 0 && shown < 1) found.least = shown;
  if (found.most < 1 && shown > 1) found.most = shown;
  double ratio = ks_ratio_of(found);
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
    change->verdict = may_pass_limit || passes_limit(diff, change, 1 / change->ratio.low)
                          ? KS_UNDECIDED
                          : KS_WITHIN_NOISE;
  if (may_pass_limit && !ks_is_over_limit(diff, change))
    change->runs_to_decide = runs_to_decide(c, found);
}

ks_change ks_judge_row(const ks_comparison *c, ks_diff_row *row) {
  if (c->diff.is_loaded || c->paces) ks_steady_costs(c, row);
  for (size_t run = 0; run < c->diff.runs.count; run++) {
    ks_side *side = ks_side_of_run(c, row, run);
    side->cost += c->weights[run] * row->of_run[run].cost;
    side->self += c->weights[run] * row->of_run[run].self;
    side->calls += c->weights[run] * row->of_run[run].calls;
  }
  ks_change change = row->change;
  if (change.before.name && change.after.name)
    judge(c, &change, ks_interval_of(c, row));
  else
    change.verdict = change.after.name ? KS_APPEARED : KS_VANISHED;
  free(row->of_run);
  return change;
}

const char *ks_verdict_name(ks_verdict_of_change verdict) {
  static const char *const names[] = {"noise", "slower", "faster", "new", "gone", "undecided"};
  return names[verdict];
}
