#include "analysis/over_time.h"

#include "analysis/code.h"
#include "base/units.h"

#include <math.h>

// A GPU's records come in batches at least this far apart, and count in the window of their
// arrival.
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

// Each batch goes back to the windows since the one before, as the launches divide them.
static ks_by_window as_launched(const ks_by_window *arrived, const ks_by_window *launches,
                                double window) {
  size_t apart = (size_t)fmin(fmax(GPU_BATCH_SECONDS / window, 1), KS_WINDOWS);
  ks_by_window placed = {0};
  for (size_t last = 0; last < KS_WINDOWS; last++) {
    if (arrived->at[last] == 0) continue;
    size_t first = last + 1 - KS_MIN(apart, last + 1);
    while (first > 0 && arrived->at[first - 1] == 0) first--;
    double all = 0;
    for (size_t i = first; i <= last; i++) all += launches->at[i];
    for (size_t i = first; i <= last; i++)
      placed.at[i] += arrived->at[last] * (all > 0 ? launches->at[i] / all : i == last);
  }
  return placed;
}

static ks_by_window own_gpu_work(const ks_profile *profile, const ks_histories *histories,
                                 const ks_history *own) {
  const ks_node *node = &profile->nodes.at[own->key];
  const ks_history *caller =
      ks_kind_is(node->kind, KS_IS_ON_GPU) ? ks_history_of(histories, node->parent) : own;
  return as_launched(&own->arrived, caller ? &caller->calls : &(ks_by_window){0},
                     profile->run.window);
}

// A row has only the node's own time on the GPU, which also belongs to the work round the node.
ks_histories ks_node_histories(const ks_profile *profile) {
  ks_histories histories = {0};
  KS_EACH_ROW (row, profile, windows) {
    if (row->node == KS_NO_NODE) continue;
    ks_history *history = history_for(&histories, row->node);
    history->host.at[row->window] += row->time / profile->ranks.count;
    history->calls.at[row->window] += row->calls / profile->ranks.count;
    history->arrived.at[row->window] += row->device_time / profile->ranks.count;
  }
  for (size_t i = 0, count = histories.all.count; i < count; i++) {
    uint32_t node = (uint32_t)histories.all.at[i].key;
    if (profile->nodes.at[node].is.device_time == 0) continue;
    ks_by_window work = own_gpu_work(profile, &histories, &histories.all.at[i]);
    ks_by_window_add(&histories.gpu, &work, 1);
    for (int up = 0; up < FRAMES_OF_GPU_WORK && node != KS_NO_NODE; up++) {
      ks_by_window_add(&history_for(&histories, node)->device, &work, 1);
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

// Work that does not fit into the window of its launch ran in the next ones.
bool ks_gpu_work_over_time(const ks_profile *profile, ks_by_window *work) {
  ks_histories histories = ks_node_histories(profile);
  double all = 0, covered = 0, queued = 0;
  KS_EACH (node, profile->nodes) all += node->is.device_self / profile->ranks.count;
  for (size_t i = 0; i < KS_WINDOWS; i++) {
    covered += histories.gpu.at[i];
    queued += histories.gpu.at[i];
    work->at[i] = fmin(queued, profile->run.window);
    queued -= work->at[i];
  }
  ks_histories_free(&histories);
  return covered > 0 && covered >= LEAST_GPU_COVERAGE * all;
}
