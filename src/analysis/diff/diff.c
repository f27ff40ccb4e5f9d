#include "analysis/diff/comparison.h"

#include "base/printable.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

enum { ENOUGH_PACES = 10 };
#define STEADY_PACE 1.05 // the slowest run's over the quickest
#define USUAL_LIMIT 0.05
#define NOTABLE_LOAD 0.02 // of the run
// Of a difference in the time without a core, what may remain in the other times: cold caches on
// one thread, and with several, their waiting for each other.
#define LOAD_LEFT_ALONE 0.1
#define LOAD_LEFT_IN_TEAM 1.0

static int by_length(const void *a, const void *b) {
  return ks_descending((*(const ks_profile *const *)b)->run.elapsed,
                       (*(const ks_profile *const *)a)->run.elapsed);
}

// The shortest and the longest third of a side's runs count for nothing in the figures shown, which
// therefore still add up. Returns the median run.
static const ks_profile *weigh_runs(ks_comparison *c, size_t first, size_t count) {
  const ks_profile *runs = c->diff.runs.at, **order = ks_zeroed(count, sizeof(ks_profile *));
  for (size_t i = 0; i < count; i++) order[i] = &runs[first + i];
  qsort(order, count, sizeof(ks_profile *), by_length);
  size_t outer = count / 3;
  for (size_t i = outer; i < count - outer; i++)
    c->weights[order[i] - runs] = 1 / (double)(count - 2 * outer);
  const ks_profile *median = order[(count - 1) / 2];
  free(order);
  return median;
}

// More ranks or threads, or another binding, may be why a run waits for a core. That then counts.
static bool uses_cores_alike(const ks_diff *diff) {
  KS_EACH (fact, diff->setup)
    if (fact->topic == KS_OF_RESOURCES || ks_starts_with(fact->key, "OMP_")) return false;
  return true;
}

// Only samples tell the time without a core, and it must be left out of all runs or of none.
static void measure_runs(ks_comparison *c) {
  double stretch[2] = {0}, left = LOAD_LEFT_ALONE;
  bool allows_for_load = c->all_sampled && uses_cores_alike(&c->diff);
  for (size_t run = 0; run < c->diff.runs.count; run++) {
    const ks_profile *profile = &c->diff.runs.at[run];
    ks_account account = ks_account_of(profile);
    c->on_core[run] =
        allows_for_load ? fmax(1 - ks_ratio(account.descheduled, account.elapsed), 1e-3) : 1;
    stretch[ks_is_after(c, run)] -= c->weights[run] * log(c->on_core[run]);
    if (ks_threads_of(profile) * profile->ranks.count > 1) left = LOAD_LEFT_IN_TEAM;
    c->whole.of_run[run] = (ks_measurement){.cost = profile->run.elapsed, .calls = 1};
    *ks_side_of_run(c, &c->whole, run) = (ks_side){.name = "the run", .kind = "run"};
  }
  c->load_margin = left * fabs(stretch[1] - stretch[0]);
  c->diff.is_loaded = fmax(stretch[0], stretch[1]) >= NOTABLE_LOAD;
}

static ks_pace pace_of(const ks_profile *profile) {
  double serial = 0, wide = 0, count = 0;
  KS_EACH_ROW (rank, profile, ranks)
    serial += rank->serial_pace, wide += rank->wide_pace, count += rank->paces;
  return count >= ENOUGH_PACES ? (ks_pace){serial / count, ks_ratio(wide, serial)} : (ks_pace){0};
}

// Another processor's speed is what is being compared, and another kscope may have other loops.
static bool have_like_paces(const ks_profile *one, const ks_profile *other) {
  return ks_profile_origin(one, "processor") == ks_profile_origin(other, "processor") &&
         ks_profile_origin(one, "kscope") == ks_profile_origin(other, "kscope") &&
         pace_of(one).sharing > 0;
}

static void measure_paces(ks_comparison *c) {
  const ks_compared_runs *runs = &c->diff.runs;
  for (size_t run = 0; run < runs->count; run++)
    if (!have_like_paces(&runs->at[run], runs->at) || !uses_cores_alike(&c->diff)) return;
  ks_pace *paces = ks_zeroed(runs->count, sizeof *paces), means[2] = {0};
  double quickest = INFINITY, slowest = 0;
  for (size_t run = 0; run < runs->count; run++) {
    ks_pace pace = paces[run] = pace_of(&runs->at[run]);
    means[ks_is_after(c, run)].clock += c->weights[run] * pace.clock;
    means[ks_is_after(c, run)].sharing += c->weights[run] * pace.sharing;
    quickest = fmin(quickest, pace.clock * pace.sharing);
    slowest = fmax(slowest, pace.clock * pace.sharing);
  }
  for (size_t run = 0; run < runs->count; run++)
    paces[run] =
        (ks_pace){paces[run].clock / means[0].clock, paces[run].sharing / means[0].sharing};
  if (slowest < STEADY_PACE * quickest) {
    free(paces);
    return;
  }
  c->paces = paces;
  c->diff.core_speed = means[0].clock * means[0].sharing / (means[1].clock * means[1].sharing);
}

int ks_by_difference(const void *a, const void *b) {
  const ks_change *left = a, *right = b;
  int order = ks_descending(fabs(ks_difference(left)), fabs(ks_difference(right)));
  return order ? order : strcmp(ks_named_side(left)->name, ks_named_side(right)->name);
}

static void judge_labels(ks_comparison *c) {
  typedef struct {
    ks_change change;
    size_t row;
  } placed_change;
  KS_ARRAY(placed_change) sorted = {0};
  KS_EACH (row, c->labels) KS_APPEND(sorted, (placed_change){ks_judge_row(c, row), sorted.count});
  KS_SORT(sorted, ks_by_difference);
  c->diff.change_of_row = ks_zeroed(sorted.count, sizeof *c->diff.change_of_row);
  KS_EACH (one, sorted) {
    c->diff.change_of_row[one->row] = c->diff.changes.count;
    KS_APPEND(c->diff.changes, one->change);
  }
  free(sorted.at);
}

// A NULL space stands for the process.
static ks_memory_change peaks_of(const ks_comparison *c, const char *space_name) {
  ks_values peaks[2] = {0};
  for (size_t run = 0; run < c->diff.runs.count; run++) {
    const ks_profile *profile = &c->diff.runs.at[run];
    double peak = space_name ? 0 : profile->run.rss.max;
    KS_EACH (space, profile->spaces)
      if (space->name == space_name) peak = space->peak;
    KS_APPEND(peaks[ks_is_after(c, run)], peak);
  }
  ks_memory_change change = {space_name ? ks_printable(space_name) : "the process (RSS)",
                             ks_median(&peaks[0]), ks_median(&peaks[1])};
  free(peaks[0].at);
  free(peaks[1].at);
  return change;
}

static void compare_memory(ks_comparison *c) {
  ks_map seen = {0};
  for (size_t run = 0; run < c->diff.runs.count; run++)
    KS_EACH (space, c->diff.runs.at[run].spaces)
      if (!(*ks_map_at(&seen, (ks_key){.first = space->name}))++)
        KS_APPEND(c->diff.memory, peaks_of(c, space->name));
  c->diff.process = peaks_of(c, NULL);
  ks_map_free(&seen);
}

ks_diff ks_diff_of(ks_compared_runs runs, double limit, bool full_names) {
  ks_comparison c = {
      .all_sampled = true,
      .diff = {.runs = runs, .limit = isnan(limit) ? USUAL_LIMIT : limit, .is_gate = !isnan(limit)},
      .weights = ks_zeroed(runs.count, sizeof *c.weights),
      .on_core = ks_zeroed(runs.count, sizeof *c.on_core)};
  for (size_t run = 0; run < runs.count; run++) c.all_sampled &= ks_was_sampled(&runs.at[run]);
  c.whole = ks_new_row(&c);
  c.diff.before = weigh_runs(&c, 0, runs.count_before);
  c.diff.after = weigh_runs(&c, runs.count_before, runs.count - runs.count_before);
  ks_compare_setups(&c.diff);
  measure_runs(&c);
  measure_paces(&c);
  ks_match_labels(&c, full_names);
  ks_total_calls(&c);
  ks_find_references(&c);
  c.diff.whole = ks_judge_row(&c, &c.whole);
  judge_labels(&c);
  ks_split_over_account(&c);
  compare_memory(&c);
  free(c.labels.at);
  free(c.weights);
  free(c.on_core);
  free(c.paces);
  return c.diff;
}

const ks_change *ks_change_of(const ks_diff *diff, const ks_node *node, bool is_after) {
  const size_t *row = ks_map_find(&diff->rows, ks_label_key(node, is_after));
  return row ? &diff->changes.at[diff->change_of_row[*row]] : NULL;
}

void ks_diff_free(ks_diff *diff) {
  free(diff->setup.at);
  free(diff->account.at);
  free(diff->changes.at);
  free(diff->memory.at);
  free(diff->change_of_row);
  ks_map_free(&diff->rows);
}
