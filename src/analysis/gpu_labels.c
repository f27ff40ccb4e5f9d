#include "analysis/gpu_labels.h"

#include "catalog/gpu_words.h"

#include <math.h>

// Shares of a peak. Simple kernels that stream through memory reach 65% to 90% of the bandwidth.
#define NEAR_BANDWIDTH 0.6
#define NEAR_ISSUE_RATE 0.6
#define NOTABLE_TRAFFIC 0.1
#define FEW_WARPS 0.25
#define LEAST_COUNTED 100e-6
// A warp that reads neighbouring doubles touches 8 sectors, and neighbouring complex numbers 16.
#define SCATTERED_SECTORS 20
#define SECTOR_BYTES 32

const char *ks_gpu_verdict_text(ks_gpu_verdict verdict) {
  static const char *const texts[] = {"not measured: in no burst",
                                      "not measured: too short",
                                      "at the bandwidth limit",
                                      "uncoalesced accesses",
                                      "compute-bound",
                                      "served by the caches",
                                      "too little parallelism",
                                      "latency-bound"};
  return texts[verdict];
}

bool ks_has_gpu_counters(const ks_profile *profile) {
  return ks_profile_metadata(profile, KS_COUNTERS_KEY);
}

ks_gpu_devices_row ks_main_gpu(const ks_profile *profile) {
  ks_gpu_devices_row main = {.name = ""};
  KS_EACH_ROW (device, profile, gpu_devices)
    if (device->count > main.count) main = *device;
  return main;
}

const ks_node *ks_gpu_owner(const ks_profile *profile, const ks_node *node) {
  const ks_node *outer = node;
  while (outer->parent != KS_NO_NODE &&
         (outer->kind == KS_API || ks_kind_is(outer->kind, KS_IS_ON_GPU)))
    outer = &profile->nodes.at[outer->parent];
  bool owns = outer->kind == KS_COPY || (ks_is_kernel(outer->kind) && !outer->is.on_host);
  return owns ? outer : node;
}

typedef struct {
  const ks_profile *profile;
  ks_gpu_labels labels;
  ks_map places;
} gathering;

static ks_gpu_label *label_at(gathering *all, int64_t index, bool may_add) {
  if (index == KS_NO_NODE) return NULL;
  const ks_node *node = ks_gpu_owner(all->profile, &all->profile->nodes.at[index]);
  size_t *place = ks_map_at(&all->places, (ks_key){node->name, .second = node->kind_name});
  if (may_add) KS_APPEND_ONCE(all->labels, place, (ks_gpu_label){.node = node});
  return *place ? &all->labels.at[*place - 1] : NULL;
}

static void add_shapes(gathering *all) {
  KS_ARRAY(ks_gpu_kernels_row) sums = {0};
  ks_map places = {0};
  KS_EACH_ROW (row, all->profile, gpu_kernels) {
    ks_gpu_label *label = label_at(all, row->node, true);
    if (!label) continue;
    label->seconds += row->seconds;
    label->calls += row->calls;
    size_t *place =
        ks_map_at(&places, (ks_key){label->node, row->symbol,
                                    ks_hash_mix((uint64_t)row->block, (uint64_t)row->shared)});
    if (*place) {
      ks_gpu_kernels_row *sum = &sums.at[*place - 1];
      sum->seconds += row->seconds;
      sum->calls += row->calls;
      sum->blocks += row->blocks;
      sum->spread += row->spread;
      sum->filled += row->filled;
    }
    KS_APPEND_ONCE(sums, place, *row);
    if (!label->shape.symbol || sums.at[*place - 1].seconds >= label->shape.seconds)
      label->shape = sums.at[*place - 1];
  }
  ks_map_free(&places);
  free(sums.at);
}

static ks_gpu_verdict verdict_of(const ks_gpu_label *label, const ks_gpu_counters_row *sum,
                                 double peak) {
  double cache_traffic = ks_ratio(SECTOR_BYTES * sum->sectors, sum->seconds * peak);
  if (label->sectors_per_request >= SCATTERED_SECTORS && cache_traffic >= NOTABLE_TRAFFIC)
    return KS_UNCOALESCED;
  if (label->bandwidth_share >= NEAR_BANDWIDTH) return KS_AT_BANDWIDTH;
  if (fmax(sum->issuing, sum->in_fp64) >= NEAR_ISSUE_RATE * sum->seconds) return KS_COMPUTE_BOUND;
  if (cache_traffic >= NEAR_BANDWIDTH) return KS_CACHE_BOUND;
  return label->waves < 1 && sum->occupied < FEW_WARPS * sum->seconds ? KS_TOO_FEW_THREADS
                                                                      : KS_LATENCY_BOUND;
}

static void judge(ks_gpu_label *label, const ks_gpu_counters_row *sum, double peak) {
  bool is_short = label->shape.seconds < KS_SHORTEST_COUNTED * label->shape.calls;
  label->verdict = is_short ? KS_TOO_SHORT : KS_NOT_MEASURED;
  if (is_short || sum->seconds < LEAST_COUNTED) return;
  label->bandwidth = (sum->read + sum->written) / sum->seconds;
  label->bandwidth_share = ks_ratio(label->bandwidth, peak);
  // As Nsight Compute has it: of the multiprocessors that are at work.
  label->achieved_occupancy = fmin(ks_ratio(sum->occupied, sum->seconds * label->spread), 1);
  label->fp64_share = sum->in_fp64 / sum->seconds;
  label->sectors_per_request = ks_ratio(sum->sectors, sum->requests);
  label->verdict = verdict_of(label, sum, peak);
}

static void add_counters(gathering *all) {
  const ks_table_shape *shape = &ks_table_shapes[KS_TABLE_gpu_counters];
  ks_gpu_counters_row *sums = ks_zeroed(all->labels.count, sizeof *sums);
  KS_EACH_ROW (row, all->profile, gpu_counters) {
    const ks_gpu_label *label = label_at(all, row->node, false);
    for (size_t column = shape->key_count; label && column < shape->width; column++)
      ((ks_datum *)&sums[label - all->labels.at])[column].value +=
          ((const ks_datum *)row)[column].value;
  }
  double peak = (double)ks_main_gpu(all->profile).bandwidth;
  KS_EACH (label, all->labels) judge(label, &sums[label - all->labels.at], peak);
  free(sums);
}

static int by_time(const void *a, const void *b) {
  return ks_descending(((const ks_gpu_label *)a)->seconds, ((const ks_gpu_label *)b)->seconds);
}

ks_gpu_labels ks_gpu_labels_of(const ks_profile *profile) {
  gathering all = {.profile = profile};
  add_shapes(&all);
  KS_EACH (label, all.labels) {
    const ks_gpu_kernels_row *shape = &label->shape;
    label->grid = ks_ratio(shape->blocks, shape->calls);
    label->waves =
        ks_ratio(label->grid, (double)shape->multiprocessors * (double)shape->resident_blocks);
    label->spread = ks_ratio(shape->spread, shape->seconds);
  }
  KS_EACH_ROW (row, profile, gpu_estimates) {
    bool is_copy = row->node != KS_NO_NODE && profile->nodes.at[row->node].kind == KS_GPU_COPY;
    ks_gpu_label *label = is_copy ? NULL : label_at(&all, row->node, false);
    if (label) label->estimated += row->seconds;
  }
  add_counters(&all);
  ks_map_free(&all.places);
  KS_SORT(all.labels, by_time);
  return all.labels;
}
