// The roofs of a machine: what all its threads reach together, in flops and bytes a second.
#pragma once

#include "base/diagnostics.h"
#include "roofline/machine.h"

enum { KS_FP64, KS_FP32, KS_PRECISIONS };

typedef struct {
  double rate, working_set; // the latter over all threads
} ks_bandwidth;

typedef struct {
  const char *model, *vectors;
  size_t threads;
  double peaks[KS_PRECISIONS];
  ks_bandwidth levels[KS_MOST_CACHES + 1]; // from L1 on; the last is DRAM
  size_t level_count;
  double percent_lost; // of the CPUs' time, to other work, in the worst of the trials that count
} ks_ceilings;

static inline const char *ks_level_name(const ks_ceilings *ceilings, size_t level) {
  static const char *const caches[KS_MOST_CACHES] = {"L1", "L2", "L3", "L4"};
  return level + 1 < ceilings->level_count ? caches[level] : "DRAM";
}

static inline const char *ks_peak_name(size_t precision) {
  return precision == KS_FP64 ? "FP64" : "FP32";
}

// Keeps every CPU of the machine busy for about three seconds.
bool ks_ceilings_measure(ks_ceilings *ceilings, const ks_machine *machine, ks_error *error);
