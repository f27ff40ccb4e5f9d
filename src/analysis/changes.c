#include "analysis/changes.h"

#include "analysis/account.h"
#include "analysis/cost.h"
#include "base/intern.h"
#include "base/statistics.h"
#include "base/units.h"

#include <math.h>

enum {
  MOST_CHANGES = 4,
  FEWEST_CALLS = 10,
  FEWEST_SPIKES = 3,
  STEPS_BETWEEN_SPIKES = 4,
  FEWEST_WINDOWS = 12
};
#define LEAST_SHARE 0.05
#define SLOWDOWN 1.5
#define SLOW_START 5.0

// One label, or the host's own code, in each window. Seconds are the mean rank's.
typedef struct {
  const ks_node *node; // NULL for host code
  double seconds[KS_WINDOWS], calls[KS_WINDOWS];
} series;

typedef struct {
  ks_names *names;
  const ks_profile *profile;
  size_t windows;    // that are whole
  double most_calls; // of any label, as a measure of how often the program steps
  ks_changes_over_time found;
} search;

static double typical_call(const search *s, const series *one, size_t first) {
  double means[KS_WINDOWS], carried = 0;
  size_t count = 0;
  for (size_t window = first; window < s->windows; window++) {
    carried += one->seconds[window]; // a call counts in the window where it ends
    if (one->calls[window] < 0.5) continue;
    means[count++] = carried / one->calls[window];
    carried = 0;
  }
  return ks_median(&(ks_values){means, count, 0});
}

static double sum_of(const double *values, size_t first, size_t end) {
  double sum = 0;
  while (first < end) sum += values[first++];
  return sum;
}

static bool add(search *s, const char *code, double seconds, ks_source_line site,
                const char *text) {
  bool matters = seconds >= LEAST_SHARE * s->profile->run.elapsed;
  if (matters) KS_APPEND(s->found, (ks_change_over_time){code, text, site, seconds});
  return matters;
}

static ks_source_line site_of(const search *s, const series *one) {
  return ks_call_site_of(s->profile, ks_index_of(s->profile, one->node));
}

static bool find_slow_start(search *s, const series *one) {
  size_t end = 0;
  while (end < s->windows && sum_of(one->calls, 0, end) < 0.5) end++;
  double typical = typical_call(s, one, end), calls = sum_of(one->calls, 0, end);
  double extra = sum_of(one->seconds, 0, end) - calls * typical;
  return typical > 0 && extra > SLOW_START * typical && extra > calls * typical &&
         add(s, "slow-start", extra, site_of(s, one),
             ks_format("'%s' starts slowly: its first call%s %s more than the usual %s a call.",
                       ks_name_of(s->names, one->node),
                       one->node->is.max > extra / 2 ? " takes" : "s take", ks_seconds(extra).text,
                       ks_seconds(typical).text));
}

// The windows in which it is called, in thirds.
static bool find_slowdown(search *s, const series *one) {
  size_t first = 0, end = s->windows;
  while (first < end && one->calls[first] == 0) first++;
  while (first < end && one->calls[end - 1] == 0) end--;
  if (end - first < FEWEST_WINDOWS) return false;
  double means[3];
  for (size_t i = 0; i < KS_COUNT(means); i++) {
    search third = {.windows = first + (end - first) * (i + 1) / 3};
    means[i] = typical_call(&third, one, first + (end - first) * i / 3);
  }
  double extra = sum_of(one->seconds, first, end) - sum_of(one->calls, first, end) * means[0];
  return means[0] > 0 && means[2] >= SLOWDOWN * means[0] && means[1] >= 0.9 * means[0] &&
         means[2] >= 0.9 * means[1] &&
         add(s, "slowdown", extra, site_of(s, one),
             ks_format("'%s' grows slower: %s a call in the first third of its time, %s in the "
                       "second and %s in the last.",
                       ks_name_of(s->names, one->node), ks_seconds(means[0]).text,
                       ks_seconds(means[1]).text, ks_seconds(means[2]).text));
}

typedef struct {
  size_t count, windows;
  double starts[KS_WINDOWS], extra;
  bool is_in[KS_WINDOWS];
} spikes;

static spikes spikes_in(const search *s, const series *one) {
  double copy[KS_WINDOWS], length = s->profile->run.window;
  memcpy(copy, one->seconds, sizeof copy);
  double usual = ks_median(&(ks_values){copy, s->windows, 0}),
         typical = one->node ? typical_call(s, one, 0) : 0;
  bool is_frequent = sum_of(one->calls, 0, s->windows) >= 2.0 * (double)s->windows;
  spikes found = {0};
  for (size_t window = 0; window < s->windows; window++) {
    double extra = one->seconds[window] - (is_frequent ? one->calls[window] * typical : usual);
    if (!(found.is_in[window] = extra > 0.3 * length)) continue;
    if (window == 0 || !found.is_in[window - 1]) found.starts[found.count++] = (double)window;
    found.windows++;
    found.extra += extra;
  }
  return found;
}

// The usual gap in windows, if nearly all gaps are like it; else 0.
static double period_of(const spikes *found) {
  double gaps[KS_WINDOWS];
  size_t count = found->count - 1, regular = 0;
  for (size_t i = 0; i < count; i++) gaps[i] = found->starts[i + 1] - found->starts[i];
  double period = ks_median(&(ks_values){gaps, count, 0});
  for (size_t i = 0; i < count; i++) regular += fabs(gaps[i] - period) <= fmax(0.2 * period, 1);
  return 4 * regular >= 3 * count && period >= 3 ? period : 0;
}

static ks_source_line host_code_in(const search *s, const spikes *found) {
  ks_spot_tally tally = {.profile = s->profile};
  KS_EACH_ROW (row, s->profile, stack_windows)
    if (found->is_in[row->window]) ks_spot_add(&tally, row->stack, row->seconds);
  ks_hot_spots spots = ks_spots_of(&tally);
  ks_source_line line = spots.count ? spots.at[0].line : (ks_source_line){0};
  free(spots.at);
  return line;
}

// What happens in every step is no spike, however long a step is.
static void find_spikes(search *s, const series *one) {
  spikes found = spikes_in(s, one);
  if (found.count < FEWEST_SPIKES || 3 * found.windows > 2 * s->windows ||
      s->most_calls < STEPS_BETWEEN_SPIKES * (double)found.count)
    return;
  double period = period_of(&found) * s->profile->run.window;
  const char *subject =
      one->node ? ks_format("'%s'", ks_name_of(s->names, one->node)) : "The host's own code";
  if (period > 0)
    add(s, "spikes", found.extra, one->node ? site_of(s, one) : host_code_in(s, &found),
        ks_format("%s spikes every %s: %zu times, by %s each.", subject, ks_seconds(period).text,
                  found.count, ks_seconds(found.extra / (double)found.count).text));
}

static series host_series(search *s) {
  series host = {0};
  double covered[KS_WINDOWS] = {0};
  KS_EACH_ROW (row, s->profile, rank_windows) {
    host.seconds[row->window] +=
        fmax(row->elapsed - row->kernels - row->copies - row->fences - row->mpi, 0) /
        s->profile->ranks.count;
    covered[row->window] += row->elapsed / s->profile->ranks.count;
  }
  while (s->windows < KS_WINDOWS && covered[s->windows] > 0.9 * s->profile->run.window)
    s->windows++;
  return host;
}

static series series_of(const ks_profile *profile, const ks_node *node) {
  series one = {.node = node};
  KS_EACH_ROW (row, profile, windows) {
    if (row->node != ks_index_of(profile, node)) continue;
    one.seconds[row->window] =
        (ks_costs_device_time(node) ? row->device_time : row->time) / profile->ranks.count;
    one.calls[row->window] = row->calls / profile->ranks.count;
  }
  return one;
}

static int by_seconds(const void *a, const void *b) {
  return ks_descending(((const ks_change_over_time *)a)->seconds,
                       ((const ks_change_over_time *)b)->seconds);
}

// A run that often lacked a core changes with the machine's load.
ks_changes_over_time ks_changes_of(ks_names *names) {
  const ks_profile *profile = names->profile;
  search s = {.names = names, .profile = profile};
  series host = host_series(&s);
  ks_account account = ks_account_of(profile);
  if (s.windows < FEWEST_WINDOWS || account.descheduled > 0.1 * account.elapsed) return s.found;
  KS_EACH (node, profile->nodes)
    s.most_calls = fmax(s.most_calls, node->is.calls / profile->ranks.count);
  find_spikes(&s, &host);
  KS_EACH (node, profile->nodes) {
    // Regions hold the same time again, and a wait for another rank or a GPU is only a symptom.
    bool may_matter = ks_kind_is(node->kind, KS_IS_WORK) &&
                      ks_cost(node) >= LEAST_SHARE * profile->run.elapsed_sum;
    if (!may_matter) continue;
    // A GPU's records come in batches, a quarter of a second apart, so only long windows show a
    // trend.
    if (ks_costs_device_time(node) && profile->run.window < 1) continue;
    series one = series_of(profile, node);
    if (node->is.calls < FEWEST_CALLS * profile->ranks.count ||
        !(find_slow_start(&s, &one) || find_slowdown(&s, &one)))
      find_spikes(&s, &one);
  }
  KS_SORT(s.found, by_seconds);
  s.found.count = KS_MIN(s.found.count, MOST_CHANGES);
  return s.found;
}

double ks_steady_growth(const double *values, size_t count) {
  enum { QUARTERS = 4 };
  if (count < FEWEST_WINDOWS) return 0;
  double highest[QUARTERS] = {0};
  for (size_t i = 0; i < count; i++)
    highest[i * QUARTERS / count] = fmax(highest[i * QUARTERS / count], values[i]);
  double growth = highest[QUARTERS - 1] - highest[0];
  for (size_t i = 1; i < QUARTERS; i++)
    if (highest[i] - highest[i - 1] < 0.1 * growth) return 0;
  return fmax(growth, 0);
}
