#include "analysis/efficiency.h"

#include "analysis/code.h"
#include "base/units.h"
#include "profile/rank_groups.h"

#include <math.h>

enum { MOST_REGIONS = 8 };
#define MAIN_REGION 0.05 // of the run

typedef struct {
  double longest, useful, most_useful; // `useful` is a sum over ranks, as are the rest
  double worked, device;               // the first by all threads
} times;

static void add_rank(times *all, double elapsed, double useful, double ranks) {
  all->longest = fmax(all->longest, elapsed);
  all->most_useful = fmax(all->most_useful, useful);
  all->useful += useful * ranks;
}

// The main thread is useful except in MPI, and where it waits for its workers.
static void add_threads(const ks_profile *profile, times *of_nodes, times *of_run) {
  ks_part *parts = ks_profile_parts(profile);
  KS_EACH_ROW (sample, profile, samples) {
    double seconds = 0;
    if (ks_is_main_sample(sample) && ks_sample_is(sample, KS_IDLE)) seconds = -sample->seconds;
    if (strcmp(sample->thread, KS_WORKER_THREAD) == 0 && ks_sample_is(sample, KS_RUNNING))
      seconds = sample->seconds;
    if (sample->node != KS_NO_NODE && parts[sample->node] == KS_PART_MPI) continue;
    of_run->worked += seconds;
    for (uint32_t node = (uint32_t)sample->node; node != KS_NO_NODE;
         node = profile->nodes.at[node].parent)
      of_nodes[node].worked += seconds;
  }
  free(parts);
}

static ks_efficiency efficiency_of(const ks_profile *profile, const ks_node *region,
                                   const times *its) {
  double mean = its->useful / profile->ranks.count, workers = profile->run.workers;
  bool has_threads = workers > 1 && KS_ROW_COUNT(profile, samples) &&
                     !ks_profile_has_warning(profile, KS_WARN_NOT_SAMPLED);
  return (ks_efficiency){
      region,
      its->longest,
      ks_ratio(mean, its->longest),
      ks_ratio(mean, its->most_useful),
      ks_ratio(its->most_useful, its->longest),
      has_threads ? fmin(ks_ratio(its->useful + its->worked, workers * its->useful), 1) : NAN,
      profile->run.device_span > 0 ? fmin(its->device, 1) : NAN};
}

static int by_seconds(const void *a, const void *b) {
  return ks_descending(((const ks_efficiency *)a)->seconds, ((const ks_efficiency *)b)->seconds);
}

ks_efficiencies ks_efficiencies_of(const ks_profile *profile) {
  ks_efficiencies all = {0};
  if (!KS_ROW_COUNT(profile, ranks) || !(KS_ROW_COUNT(profile, mpi_calls) ||
                                         profile->run.workers > 1 || profile->run.device_span > 0))
    return all;
  times *of_nodes = ks_zeroed(profile->nodes.count, sizeof *of_nodes);
  times of_run = {.device = ks_ratio(profile->run.device_busy, profile->run.device_span)};
  KS_EACH_ROW (row, profile, ranks)
    add_rank(&of_run, row->elapsed / fmax(row->ranks, 1), ks_rank_work(row), row->ranks);
  KS_EACH_ROW (row, profile, rank_nodes) {
    const ks_ranks_row *rank = KS_FIND_ROW(profile, ranks, .rank = row->rank);
    if (rank && row->node != KS_NO_NODE)
      add_rank(&of_nodes[row->node], ks_ratio(row->time, rank->ranks),
               ks_ratio(row->time - row->mpi, rank->ranks), rank->ranks);
  }
  add_threads(profile, of_nodes, &of_run);
  KS_EACH (node, profile->nodes) {
    times *its = &of_nodes[ks_index_of(profile, node)];
    its->device = ks_ratio(node->is.device_time, node->is.time);
    if (node->kind == KS_REGION && its->longest >= MAIN_REGION * of_run.longest)
      KS_APPEND(all, efficiency_of(profile, node, its));
  }
  KS_SORT(all, by_seconds);
  all.count = KS_MIN(all.count, MOST_REGIONS);
  KS_APPEND(all, (ks_efficiency){0});
  memmove(all.at + 1, all.at, (all.count - 1) * sizeof *all.at);
  all.at[0] = efficiency_of(profile, NULL, &of_run);
  free(of_nodes);
  return all;
}
