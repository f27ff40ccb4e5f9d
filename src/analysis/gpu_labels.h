// Each label's kernels on the GPU: their shape, and what the counters say of them.
#pragma once

#include "base/units.h"
#include "profile/profile.h"

typedef enum {
  KS_NOT_MEASURED,
  KS_TOO_SHORT,
  KS_AT_BANDWIDTH,
  KS_UNCOALESCED,
  KS_COMPUTE_BOUND,
  KS_CACHE_BOUND,
  KS_TOO_FEW_THREADS,
  KS_LATENCY_BOUND
} ks_gpu_verdict;

const char *ks_gpu_verdict_text(ks_gpu_verdict verdict);

// Times and calls are sums over ranks.
typedef struct {
  const ks_node *node;      // the first that has the label
  double seconds, calls;    // of all its GPU kernels
  double estimated;         // the seconds that fell between bursts
  ks_gpu_kernels_row shape; // of the kernel with the most time, summed over the label's nodes
  double grid, waves;       // its mean blocks, and those over the blocks that fit at once
  double spread;            // the share of multiprocessors that it reaches
  // From the counters, if the verdict says that they measured it. Shares are of the peak.
  ks_gpu_verdict verdict;
  double bandwidth, bandwidth_share, achieved_occupancy, fp64_share, sectors_per_request;
} ks_gpu_label;

typedef KS_ARRAY(ks_gpu_label) ks_gpu_labels;

// The most time first.
ks_gpu_labels ks_gpu_labels_of(const ks_profile *profile);
static inline bool ks_is_counted(const ks_gpu_label *label) {
  return label->verdict > KS_TOO_SHORT;
}
static inline double ks_traffic_of_launch(const ks_gpu_label *label) {
  return label->bandwidth * ks_ratio(label->shape.seconds, label->shape.calls);
}
// Local memory in a kernel whose registers were not capped holds arrays or a stack instead.
static inline bool ks_spills(const ks_gpu_label *label) {
  return label->shape.local > 0 && label->shape.at_register_cap;
}

bool ks_has_gpu_counters(const ks_profile *profile);
// The kind of GPU that most ranks had. All its figures are zero if none is known.
ks_gpu_devices_row ks_main_gpu(const ks_profile *profile);
// The Kokkos kernel or copy that a node's GPU work belongs to, or else the node.
const ks_node *ks_gpu_owner(const ks_profile *profile, const ks_node *node);
