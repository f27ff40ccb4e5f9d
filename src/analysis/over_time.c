#include "analysis/over_time.h"

#include "analysis/code.h"
#include "base/units.h"

#include <math.h>

// A GPU's records come in batches, so work is counted up to this long after it ran.
#define GPU_BATCH_SECONDS 0.25
#define LEAST_GPU_COVERAGE 0.8
enum { FRAMES_OF_GPU_WORK = 4 };

void ks_by_window_add(ks_by_window *total, const ks_by_window *more, double weight) {
  for (size_t i = 0; i < KS_WINDOWS; i++) total->at[i] += weight * more->at[i];
}

size_t ks_window_count(const ks_profile *profile) {
  size_t count = 0;
  KS_EACH_ROW (row, profile, rank_windows)
    if (row->elapsed > 0) count = KS_MAX(count, (size_t)row->window + 1);
  return profile->run.window > 0 ? count : 0;
}

void ks_activity_add(ks_activity *activity, const ks_rank_windows_row *row) {
  const double seconds[KS_PART_COUNT] = {
      [KS_PART_HOST] = fmax(row->elapsed - row->kernels - row->copies - row->fences - row->mpi, 0),
      [KS_PART_KERNELS] = row->kernels,
      [KS_PART_COPIES] = row->copies,
      [KS_PART_FENCES] = row->fences,
      [KS_PART_MPI] = row->mpi};
  for (size_t part = 0; part < KS_PART_COUNT; part++)
    activity->parts[part].at[row->window] += seconds[part];
  activity->rss.at[row->window] = fmax(activity->rss.at[row->window], row->rss);
}

static ks_history *history_for(ks_histories *histories, int64_t key) {
  size_t *place = ks_map_at(&histories->places, (ks_key){.number = (uint64_t)key});
  KS_APPEND_ONCE(histories->all, place, (ks_history){.key = key});
  return &histories->all.at[*place - 1];
}

// Evenly over the time in which the batch was gathered.
static void add_batch(ks_by_window *series, const ks_profile *profile, const ks_windows_row *row) {
  double span = fmin(fmax(GPU_BATCH_SECONDS / profile->run.window, 1), (double)row->window + 1);
  for (int64_t back = 0; (double)back < span; back++)
    series->at[row->window - back] +=
        row->device_time / profile->ranks.count * fmin(span - (double)back, 1) / span;
}

// A row has only the node's own time on the GPU, which also belongs to the work round the node.
ks_histories ks_node_histories(const ks_profile *profile) {
  ks_histories histories = {0};
  KS_EACH_ROW (row, profile, windows) {
    uint32_t node = (uint32_t)row->node;
    if (node == KS_NO_NODE) continue;
    history_for(&histories, node)->host.at[row->window] += row->time / profile->ranks.count;
    for (int up = 0; up < FRAMES_OF_GPU_WORK && node != KS_NO_NODE && row->device_time > 0; up++) {
      add_batch(&history_for(&histories, node)->device, profile, row);
      node = profile->nodes.at[node].parent;
    }
  }
  return histories;
}

ks_histories ks_stack_histories(const ks_profile *profile) {
  ks_histories histories = {0};
  KS_EACH_ROW (row, profile, stack_windows)
    if (row->stack != KS_NO_ROW)
      history_for(&histories, row->stack)->host.at[row->window] +=
          row->seconds / profile->ranks.count;
  return histories;
}

const ks_history *ks_history_of(const ks_histories *histories, int64_t key) {
  const size_t *place = ks_map_find(&histories->places, (ks_key){.number = (uint64_t)key});
  return place ? &histories->all.at[*place - 1] : NULL;
}

void ks_histories_free(ks_histories *histories) {
  free(histories->all.at);
  ks_map_free(&histories->places);
}

// A window's stack is taken to be blocked as often as it is in the whole run.
ks_by_window ks_blocked_over_time(const ks_profile *profile, const ks_activity *all) {
  struct {
    double blocked, all;
  } *sampled = ks_zeroed(KS_ROW_COUNT(profile, stacks), sizeof *sampled);
  ks_part *parts = ks_profile_parts(profile);
  KS_EACH_ROW (sample, profile, samples) {
    if (sample->stack == KS_NO_ROW || !ks_is_host_sample(sample, parts)) continue;
    sampled[sample->stack].all += sample->seconds;
    if (ks_sample_is(sample, KS_BLOCKED)) sampled[sample->stack].blocked += sample->seconds;
  }
  ks_by_window blocked = {0};
  KS_EACH_ROW (row, profile, stack_windows)
    if (row->stack != KS_NO_ROW)
      blocked.at[row->window] +=
          row->seconds * ks_ratio(sampled[row->stack].blocked, sampled[row->stack].all);
  for (size_t i = 0; i < KS_WINDOWS; i++)
    blocked.at[i] = fmin(blocked.at[i], all->parts[KS_PART_HOST].at[i]);
  free(parts);
  free(sampled);
  return blocked;
}

bool ks_gpu_work_over_time(const ks_profile *profile, ks_by_window *work) {
  double all = 0, covered = 0;
  *work = (ks_by_window){0};
  KS_EACH (node, profile->nodes) all += node->is.device_self;
  KS_EACH_ROW (row, profile, windows) {
    add_batch(work, profile, row);
    covered += row->device_time;
  }
  return covered > 0 && covered >= LEAST_GPU_COVERAGE * all;
}
