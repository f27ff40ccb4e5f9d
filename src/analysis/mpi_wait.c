#include "analysis/mpi_wait.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

// A call has waited once it takes NOISE times the baseline, and LEAST_WAIT beyond that.
#define NOISE 2
#define LEAST_WAIT 5e-6
// Two sites may differ by this much with no rank late, as when their communicators differ.
#define SITE_FACTOR 4
#define SITE_LATENCY 50e-6
// A call that beats this many bytes a second found its data already moved.
#define FASTEST_LINK 50e9

static ks_mpi_family family_of(const char *function) {
  const char *name = ks_starts_with(function, "MPI_") ? function + strlen("MPI_") : function;
  if (ks_starts_with_any(name, "Intercomm ")) return KS_COLLECTIVE;
  if (strstr(name, "_init") ||
      ks_starts_with_any(name,
                         "I Start Bsend File Put Get Rput Rget Acc Racc Fetch Compare Abort "))
    return KS_NEVER_WAITS;
  return ks_starts_with_any(name, "Send Ssend Rsend Recv Mrecv Probe Mprobe Wait Test ")
             ? KS_POINT_TO_POINT
             : KS_COLLECTIVE;
}

static bool is_same_group(const ks_mpi_calls_row *a, const ks_mpi_calls_row *b) {
  return a->node == b->node && a->stack == b->stack && a->size_class == b->size_class;
}

// Ranks whose clocks differ have other classes for the same duration, so the mean decides.
static int by_group_and_duration(const void *a, const void *b) {
  const ks_mpi_calls_row *left = a, *right = b;
  if (!is_same_group(left, right))
    return memcmp(left, right, offsetof(ks_mpi_calls_row, duration_class));
  return ks_descending(right->time / right->calls, left->time / left->calls);
}

// Of P ranks that meet, one is last and does not wait. Its typical call is at the quantile 1/(2P).
static double typical_late_call(const ks_mpi_calls_row *row, double calls, double partners) {
  double below = row->calls;
  while (below < calls / (2 * partners)) below += (++row)->calls;
  return row->time / row->calls;
}

static bool are_comparable(const ks_profile *profile, const ks_mpi_calls *a,
                           const ks_mpi_calls *b) {
  return a->family == b->family &&
         (a->family == KS_POINT_TO_POINT ||
          profile->nodes.at[a->node].name == profile->nodes.at[b->node].name);
}

// A site whose peer is always late has no call without a wait, but the peer's own site has.
static double baseline_by_other_sites(const ks_profile *profile, const ks_mpi_calls *own,
                                      const ks_mpi_split *all) {
  double least = INFINITY, size = own->bytes / own->calls;
  if (own->baseline <= SITE_LATENCY) return own->baseline;
  KS_EACH (other, *all) {
    double other_size = other->bytes / other->calls;
    if (!ks_is_empty_poll(other) && other->baseline >= other_size / FASTEST_LINK &&
        are_comparable(profile, own, other))
      least = fmin(least, other->baseline * fmax(size / fmax(other_size, 1), 1));
  }
  return own->baseline > SITE_FACTOR * least + SITE_LATENCY ? least : own->baseline;
}

static double wait_in(const ks_mpi_calls_row *row, const ks_mpi_calls *group, double baseline) {
  if (ks_is_empty_poll(group)) return row->time;
  bool has_waited =
      group->family != KS_NEVER_WAITS && row->time / row->calls > NOISE * baseline + LEAST_WAIT;
  return has_waited ? row->time - baseline * row->calls : 0;
}

ks_mpi_split ks_mpi_split_of(const ks_profile *profile) {
  const double most_partners = 16; // beyond it, the quantile would be a fluke
  KS_ARRAY(ks_mpi_calls_row) rows = {0};
  KS_EACH_ROW (row, profile, mpi_calls)
    if (row->node != KS_NO_NODE && row->calls > 0) KS_APPEND(rows, *row);
  KS_SORT(rows, by_group_and_duration);
  ks_mpi_split split = {0};
  for (size_t first = 0, i = 0; first < rows.count; first = i) {
    const ks_mpi_calls_row *row = &rows.at[first];
    ks_mpi_calls group = {(uint32_t)row->node, row->stack, row->size_class,
                          .family = family_of(profile->nodes.at[row->node].name)};
    for (; i < rows.count && is_same_group(row, &rows.at[i]); i++) {
      group.calls += rows.at[i].calls;
      group.bytes += rows.at[i].bytes;
      group.time += rows.at[i].time;
    }
    group.baseline = typical_late_call(
        row, group.calls,
        group.family == KS_COLLECTIVE ? fmin(fmax(profile->ranks.count, 1), most_partners) : 2);
    KS_APPEND(split, group);
  }
  size_t i = 0;
  KS_EACH (group, split) {
    double baseline = baseline_by_other_sites(profile, group, &split);
    for (size_t first = i; i < rows.count && is_same_group(&rows.at[first], &rows.at[i]); i++)
      if (profile->run.world_size > 1) group->wait += wait_in(&rows.at[i], group, baseline);
  }
  free(rows.at);
  return split;
}

double ks_mpi_wait_share(const ks_profile *profile) {
  if (profile->excerpt.of_ranks) return profile->excerpt.wait_share;
  ks_mpi_split split = ks_mpi_split_of(profile);
  double wait = 0, time = 0;
  KS_EACH (group, split) wait += group->wait, time += group->time;
  free(split.at);
  return ks_ratio(wait, time);
}
