// A label's time without what other work on the machine added to it. That only ever lengthens
// calls, and hits some and not others, whereas a change of the code moves all calls of a size.
#include "analysis/diff/comparison.h"

#include "analysis/code.h"
#include "analysis/cost.h"
#include "analysis/durations.h"
#include "base/units.h"

#include <math.h>

#define BAND_WIDTH 2.0  // calls within this factor are of like length
#define REAL_WORK 0.75  // the share of a label's time that its usual calls must hold
#define STILL_WAITS 1.5 // usual calls that take this much more than all must have lost their core
#define SHORTEST_WAIT 5e-4 // for a core; shorter calls were just lucky to keep theirs
// The quick calls of a band. The very first may belong to the band below.
#define QUICK_FROM 0.005
#define QUICK_UNTIL 0.03
// Its slow calls. The very last were also interrupted.
#define SLOW_FROM 0.7
#define SLOW_UNTIL 0.85
#define LONG_CALL 0.01 // samples of CPU time measure calls of these seconds well
enum { ENOUGH_CALLS = 10, MOST_BANDS = 48 };

// Calls of like length, by the share of all calls at which each band ends.
typedef struct {
  double ends[MOST_BANDS];
  size_t count;
} bands;

typedef struct {
  double of[KS_TOTAL_COUNT]; // each total over the cost
  double alike;              // the share of the time in calls of fixed sizes
} factors;

// From the shortest calls up, until they hold the real work.
static bands bands_of(const ks_durations *durations, double on_core) {
  double calls = ks_durations_calls(durations);
  double wanted = REAL_WORK * on_core * calls * ks_durations_mean(durations, 0, 1);
  double below = 0, seconds = 0, shortest = 0;
  bands found = {0};
  KS_EACH (bin, *durations) {
    if (!found.count || (bin->seconds > BAND_WIDTH * shortest && found.count < MOST_BANDS)) {
      if (found.count && seconds >= wanted) break;
      shortest = bin->seconds;
      found.count++;
    }
    below += bin->calls;
    seconds += bin->calls * bin->seconds;
    found.ends[found.count - 1] = ks_ratio(below, calls);
  }
  return found;
}

// The mean call, if each band's were like those between two shares of it.
static double mean_by_bands(const ks_durations *durations, const bands *like, double from,
                            double until) {
  double mean = 0, start = 0;
  for (size_t band = 0; band < like->count; start = like->ends[band++]) {
    double width = like->ends[band] - start;
    mean += ks_durations_mean(durations, start + from * width, start + until * width) *
            (band + 1 == like->count ? 1 - start : width);
  }
  return mean;
}

// Where the work varies from call to call, even the quick calls move with a disturbance.
static bool has_fixed_sizes(const ks_durations *durations, const bands *like) {
  const double alike = 1.05;
  return mean_by_bands(durations, like, QUICK_UNTIL, 0.5) <
         alike * mean_by_bands(durations, like, QUICK_FROM, QUICK_UNTIL);
}

// With each call that is far longer than the last band's replaced by one of those.
static ks_durations usual_calls_of(const ks_durations *durations, const bands *like) {
  double last = like->ends[like->count - 1],
         before_last = like->count > 1 ? like->ends[like->count - 2] : 0;
  double in_last_band = ks_durations_mean(durations, before_last, (before_last + last) / 2);
  ks_durations usual = {0};
  KS_EACH (bin, *durations)
    KS_APPEND(usual, (ks_duration_bin){bin->seconds > BAND_WIDTH * in_last_band ? in_last_band
                                                                                : bin->seconds,
                                       bin->calls});
  return usual;
}

// No more than `most_lost` seconds of long calls are put down to the machine.
static factors factors_of(const ks_durations *durations, const bands *like, double on_core,
                          double most_lost) {
  ks_durations usual = usual_calls_of(durations, like);
  double mean = ks_durations_mean(durations, 0, 1),
         least_mean = mean - most_lost / ks_durations_calls(durations);
  factors found = {
      .of = {[KS_ALL_CALLS] = on_core,
             [KS_USUAL_CALLS] = ks_ratio(fmax(ks_durations_mean(&usual, 0, 1), least_mean), mean),
             [KS_QUICK_CALLS] =
                 ks_ratio(mean_by_bands(durations, like, QUICK_FROM, QUICK_UNTIL), mean),
             [KS_SLOW_CALLS] = ks_ratio(mean_by_bands(&usual, like, SLOW_FROM, SLOW_UNTIL), mean)}};
  free(usual.at);
  return found;
}

static factors plain(double factor) { return (factors){{factor, factor, factor, factor}, 0}; }

typedef struct {
  const ks_profile *profile;
  double most_lost; // seconds without a core, for which all threads and ranks may have waited
  size_t *row_of_node;
  ks_durations *durations; // by row, as are the next two
  factors *factors;
  bool *is_on_device;
} run_calls;

static run_calls calls_of(const ks_comparison *c, size_t run) {
  const ks_profile *profile = &c->diff.runs.at[run];
  size_t rows = c->labels.count;
  double lost = (1 - c->on_core[run]) * profile->run.elapsed_sum;
  run_calls its = {profile, lost * ks_threads_of(profile) * profile->ranks.count,
                   ks_zeroed(profile->nodes.count, sizeof *its.row_of_node),
                   .factors = ks_zeroed(rows, sizeof *its.factors),
                   .is_on_device = ks_zeroed(rows, sizeof *its.is_on_device)};
  KS_EACH (node, profile->nodes) {
    const size_t *row = ks_map_find(&c->diff.rows, ks_label_key(node, ks_is_after(c, run)));
    its.row_of_node[ks_index_of(profile, node)] = row ? *row : KS_NO_GROUP;
    if (row) its.is_on_device[*row] |= ks_costs_device_time(node);
  }
  its.durations = ks_durations_by_group(profile, its.row_of_node, rows);
  return its;
}

// The bands are those of the run whose calls were shortest, and so least disturbed.
static void set_factors(ks_comparison *c, run_calls *runs, size_t row) {
  size_t count = c->diff.runs.count, calmest = 0;
  double shortest = INFINITY;
  bool has_spread = true;
  for (size_t run = 0; run < count; run++) {
    const ks_durations *durations = &runs[run].durations[row];
    double mean = ks_durations_mean(durations, 0, 1);
    runs[run].factors[row] = plain(runs[run].is_on_device[row] ? 1 : c->on_core[run]);
    has_spread &=
        ks_durations_calls(durations) >= ENOUGH_CALLS && KS_ROW_COUNT(runs[run].profile, durations);
    if (mean < shortest) shortest = mean, calmest = run;
  }
  c->labels.at[row].is_on_device = runs[calmest].is_on_device[row];
  if (!has_spread) return;
  double on_core = runs[calmest].factors[row].of[KS_ALL_CALLS];
  bands like = bands_of(&runs[calmest].durations[row], on_core);
  double usual =
      factors_of(&runs[calmest].durations[row], &like, on_core, INFINITY).of[KS_USUAL_CALLS];
  if (usual > STILL_WAITS * on_core && usual * shortest > SHORTEST_WAIT) return;
  c->labels.at[row].has_own_spread = true;
  size_t alike = 0;
  for (size_t run = 0; run < count; run++)
    alike += has_fixed_sizes(&runs[run].durations[row], &like);
  for (size_t run = 0; run < count; run++) {
    factors *its = &runs[run].factors[row];
    *its = factors_of(&runs[run].durations[row], &like, its->of[KS_ALL_CALLS], runs[run].most_lost);
    its->alike = 3 * alike >= count;
  }
}

typedef struct {
  double seconds, alike, totals[KS_TOTAL_COUNT];
} sum_of_parts;

static void add_part(sum_of_parts *sum, double seconds, factors its) {
  sum->seconds += seconds;
  sum->alike += seconds * its.alike;
  for (ks_total total = 0; total < KS_TOTAL_COUNT; total++)
    sum->totals[total] += seconds * its.of[total];
}

static factors with_own_time(sum_of_parts children, double seconds, double on_core) {
  add_part(&children, fmax(seconds - children.seconds, 0), plain(on_core));
  factors mean = plain(on_core);
  for (ks_total total = 0; total < KS_TOTAL_COUNT && children.seconds > 0; total++)
    mean.of[total] = children.totals[total] / children.seconds;
  mean.alike = ks_ratio(children.alike, children.seconds);
  return mean;
}

static void set_totals(const ks_comparison *c, ks_diff_row *row, size_t run, factors its) {
  ks_measurement *measured = &row->of_run[run];
  row->alike += its.alike / (double)c->diff.runs.count;
  for (ks_total total = 0; total < KS_TOTAL_COUNT; total++)
    measured->totals[total] = measured->cost * its.of[total];
}

// For each node, the seconds in which samples found the main thread not waiting for a core.
static double *sampled_seconds(const ks_profile *profile) {
  double *seconds = ks_zeroed(profile->nodes.count, sizeof *seconds);
  KS_EACH_ROW (sample, profile, samples)
    if (sample->node != KS_NO_NODE && ks_is_main_sample(sample) &&
        !ks_sample_is(sample, KS_DESCHEDULED))
      seconds[sample->node] += sample->seconds;
  return seconds;
}

// Every call of a long region is disturbed, so one that is mostly its children follows those.
static void total_run(ks_comparison *c, const run_calls *its, size_t run) {
  const ks_profile *profile = its->profile;
  double on_core = c->on_core[run], *sampled = sampled_seconds(profile);
  sum_of_parts roots = {0}, *children = ks_zeroed(profile->nodes.count, sizeof *children),
               *rows = ks_zeroed(c->labels.count, sizeof *rows);
  for (size_t index = profile->nodes.count; index-- > 0;) {
    const ks_node *node = &profile->nodes.at[index];
    size_t row = its->row_of_node[index];
    if (row == KS_NO_GROUP) continue;
    bool is_on_device = ks_costs_device_time(node);
    factors own = its->factors[row];
    if (!is_on_device && children[index].seconds > node->is.time / 2) {
      own = with_own_time(children[index], node->is.time, on_core);
      c->labels.at[row].has_own_spread = false;
    } else if (!is_on_device && !c->labels.at[row].has_own_spread && c->diff.is_loaded &&
               sampled[index] >= LONG_CALL * node->is.calls) {
      own = plain(fmin(ks_ratio(sampled[index], node->is.self), 1));
    }
    add_part(&rows[row], ks_cost(node), own);
    if (!ks_kind_is(node->kind, KS_OVERLAPS))
      add_part(node->parent == KS_NO_NODE ? &roots : &children[node->parent], node->is.time,
               is_on_device ? plain(on_core) : own);
  }
  for (size_t row = 0; row < c->labels.count; row++)
    set_totals(c, &c->labels.at[row], run, with_own_time(rows[row], 0, on_core));
  set_totals(c, &c->whole, run, with_own_time(roots, profile->run.elapsed_sum, on_core));
  free(sampled);
  free(children);
  free(rows);
}

void ks_total_calls(ks_comparison *c) {
  size_t count = c->diff.runs.count;
  run_calls *runs = ks_zeroed(count, sizeof *runs);
  for (size_t run = 0; run < count; run++) runs[run] = calls_of(c, run);
  for (size_t row = 0; row < c->labels.count; row++) set_factors(c, runs, row);
  for (size_t run = 0; run < count; run++) {
    total_run(c, &runs[run], run);
    ks_durations_free(runs[run].durations, c->labels.count);
    free(runs[run].row_of_node);
    free(runs[run].factors);
    free(runs[run].is_on_device);
  }
  free(runs);
}
