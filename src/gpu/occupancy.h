// How many blocks of a kernel fit on one multiprocessor, and why not more.
#pragma once

#include "gpu/backend.h"

typedef struct {
  uint32_t blocks;
  double share;      // of the warps that it could hold
  const char *limit; // "registers", "shared memory", "block size", or "" if it is full
  // One more register would cost a block or is not allowed, so the compiler was held to this count.
  bool is_at_register_cap;
} ks_occupancy;

ks_occupancy ks_occupancy_of(const ks_kernel_shape *shape, const ks_gpu_device *device);
