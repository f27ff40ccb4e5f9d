// When the latest kernels ran, for measurements that have a time but no correlation id.
#pragma once

#include "gpu/correlation.h"

typedef struct {
  const ks_timer *timer;
  uint64_t start, end;
  uint32_t device;
} ks_kernel_run;

// Until this is called, none are kept. All three are thread-safe.
void ks_recent_kernels_keep(void);
void ks_recent_kernels_add(const ks_timer *timer, const ks_device_work *work);
// The start of the latest: kernels that ran before it have been reported, as a rule.
uint64_t ks_recent_kernels_horizon(void);

// Those that overlap a time, by their starts. The caller frees them. NULL if out of memory.
ks_kernel_run *ks_recent_kernels_in(uint64_t start, uint64_t end, size_t *count);
