// Chooses a working set for each level of memory, and takes the best loop's rate as its roof.
#include "roofline/ceilings.h"

#include "base/units.h"
#include "roofline/trials.h"

#include <math.h>

static size_t in_grains(double bytes) {
  return (size_t)fmax(bytes / KS_LOOP_GRAIN, 1) * KS_LOOP_GRAIN;
}

// Well beyond the level below, and well within this one.
static size_t set_in_cache(const ks_machine *machine, size_t level) {
  double half = (double)machine->cache_shares[level] / 2;
  if (level == 0) return in_grains(half);
  double below = (double)machine->cache_shares[level - 1];
  // A level that is hardly larger than the one below holds what that one evicts.
  return in_grains(half < 2 * below ? below + half : fmin(half, 4 * below));
}

static bool choose_set_in_dram(size_t *size, const ks_machine *machine, ks_error *error) {
  const double least_in_all = 1 << 28, most_for_one = 1 << 30;
  double threads = (double)machine->cpus.count, cached = 0;
  for (size_t i = 0; i < machine->cache_count; i++) cached += (double)machine->cache_shares[i];
  double wanted = fmin(fmax(8 * cached, least_in_all / threads), fmax(most_for_one, 2 * cached));
  *size = in_grains(fmin(wanted, machine->spare_memory / 4 / threads));
  return (double)*size >= 2 * cached ||
         KS_FAIL(error, "measuring DRAM needs %s of free memory, and there is %s",
                 ks_bytes(8 * cached * threads).text, ks_bytes(machine->spare_memory).text);
}

static double best_rate(const ks_trial *trials, size_t count, double *percent_lost) {
  const ks_trial *best = trials;
  for (size_t i = 1; i < count; i++)
    if (trials[i].rate > best->rate) best = &trials[i];
  *percent_lost = fmax(*percent_lost, round(100 * (1 - best->cpu_share)));
  return round(best->rate);
}

bool ks_ceilings_measure(ks_ceilings *ceilings, const ks_machine *machine, ks_error *error) {
  const ks_loops *loops = ks_widest_loops();
  *ceilings = (ks_ceilings){.model = machine->model,
                            .vectors = loops->vectors,
                            .threads = machine->cpus.count,
                            .level_count = machine->cache_count + 1};
  ks_trial trials[KS_PRECISIONS + (KS_MOST_CACHES + 1) * KS_TRAFFIC_PATTERNS] = {
      [KS_FP64] = {.loop = loops->double_flops}, [KS_FP32] = {.loop = loops->single_flops}};
  size_t count = KS_PRECISIONS, offset = 0;
  for (size_t level = 0, size; level < ceilings->level_count; level++, offset += size) {
    if (level < machine->cache_count)
      size = set_in_cache(machine, level);
    else if (!choose_set_in_dram(&size, machine, error))
      return false;
    ceilings->levels[level].working_set = (double)(size * ceilings->threads);
    for (size_t i = 0; i < KS_TRAFFIC_PATTERNS; i++)
      trials[count++] = (ks_trial){.loop = loops->traffic[i], .offset = offset, .size = size};
  }
  if (!ks_trials_run(trials, count, machine, error)) return false;

  for (size_t i = 0; i < KS_PRECISIONS; i++)
    ceilings->peaks[i] = best_rate(&trials[i], 1, &ceilings->percent_lost);
  for (size_t i = 0; i < ceilings->level_count; i++)
    ceilings->levels[i].rate = best_rate(&trials[KS_PRECISIONS + i * KS_TRAFFIC_PATTERNS],
                                         KS_TRAFFIC_PATTERNS, &ceilings->percent_lost);
  return true;
}
