#include "analysis/durations.h"

#include "analysis/cost.h"
#include "base/units.h"

#include <math.h>

static bool counts(const ks_profile *profile, const ks_durations_row *row) {
  return row->node != KS_NO_NODE && row->calls > 0 && row->time > 0 &&
         !row->on_device == !ks_costs_device_time(&profile->nodes.at[row->node]);
}

// Bursts time only some calls on a GPU, and those then stand for the rest.
ks_durations *ks_durations_by_group(const ks_profile *profile, const size_t *groups, size_t count) {
  ks_durations *all = ks_zeroed(count, sizeof *all);
  double *covered = ks_zeroed(profile->nodes.count, sizeof *covered);
  KS_EACH_ROW (row, profile, durations)
    if (counts(profile, row)) covered[row->node] += row->time;
  KS_EACH_ROW (row, profile, durations)
    if (counts(profile, row) && groups[row->node] != KS_NO_GROUP)
      KS_APPEND(all[groups[row->node]],
                (ks_duration_bin){row->time / row->calls,
                                  row->calls * ks_cost(&profile->nodes.at[row->node]) /
                                      covered[row->node]});
  KS_EACH (node, profile->nodes) {
    size_t index = ks_index_of(profile, node);
    if (covered[index] == 0 && groups[index] != KS_NO_GROUP && node->is.calls > 0)
      KS_APPEND(all[groups[index]], (ks_duration_bin){ks_mean_cost(node), node->is.calls});
  }
  for (size_t group = 0; group < count; group++) KS_SORT(all[group], ks_doubles_ascending);
  free(covered);
  return all;
}

void ks_durations_free(ks_durations *all, size_t count) {
  for (size_t group = 0; group < count; group++) free(all[group].at);
  free(all);
}

double ks_durations_calls(const ks_durations *durations) {
  double calls = 0;
  KS_EACH (bin, *durations) calls += bin->calls;
  return calls;
}

double ks_durations_mean(const ks_durations *durations, double from, double until) {
  double calls = ks_durations_calls(durations), below = 0, seconds = 0;
  KS_EACH (bin, *durations) {
    double inside = fmin(below + bin->calls, until * calls) - fmax(below, from * calls);
    seconds += fmax(inside, 0) * bin->seconds;
    below += bin->calls;
  }
  return ks_ratio(seconds, (until - from) * calls);
}

double ks_typical_duration(const ks_durations *durations) {
  double left = ks_durations_calls(durations) / 2;
  KS_EACH (bin, *durations)
    if ((left -= bin->calls) <= 0) return bin->seconds;
  return 0;
}
