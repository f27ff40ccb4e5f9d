// Between the parts of the stand-in for rocprofiler-sdk.
#pragma once

#include "made_up_gpu.h"

#include "gpu/hip/sdk.h"

enum { CPU = 500, FIRST_GPU };

typedef struct {
  uint32_t version;
  bool is_initializing, is_finalized;
  uint64_t context_count;
  _Atomic bool is_active[8]; // by context; there is no context 0
} made_up_sdk;

extern made_up_sdk sdk;

#define SDK(name, parameters)                                                                      \
  KS_EXPORT int rocprofiler_##name parameters;                                                     \
  int rocprofiler_##name parameters
#define STATUS has_fault(__func__)

static inline void require(bool holds) {
  if (!holds) abort();
}

void count_dispatch(const ks_sdk_dispatch *info);
