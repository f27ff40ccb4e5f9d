// The vocabulary that the recorder, the profile and the reports share.
#pragma once

#include "base/compiler.h"

typedef enum {
  KS_OTHER, // a thread's root, or a kind that a later release wrote
  KS_REGION,
  KS_FOR,
  KS_REDUCE,
  KS_SCAN,
  KS_SINGLE,
  KS_FENCE,
  KS_COPY,
  KS_SECTION,
  KS_MARK,
  KS_SYNC,       // of a DualView
  KS_MODIFY,     // of a DualView
  KS_API,        // a call of the GPU's runtime or driver
  KS_GPU_KERNEL, // work on a GPU, which takes no host time
  KS_GPU_COPY,   // likewise; a memset too
  KS_OMP,
  KS_ACC,
  KS_RAJA,
  KS_PTHREAD,
  KS_KIND_COUNT
} ks_kind;

const char *ks_kind_name(ks_kind kind);
ks_kind ks_kind_named(const char *name);
static inline bool ks_is_kernel(ks_kind kind) { return kind >= KS_FOR && kind <= KS_SINGLE; }
// Kokkos's, or one that was launched without it.
static inline bool ks_is_any_kernel(ks_kind kind) {
  return ks_is_kernel(kind) || kind == KS_GPU_KERNEL;
}
static inline bool ks_is_gpu_work(ks_kind kind) {
  return kind == KS_GPU_KERNEL || kind == KS_GPU_COPY;
}
static inline bool ks_is_of_other_runtime(ks_kind kind) { return kind >= KS_API; }
// A thread may be cancelled at any depth, and a pool outlives the profile.
static inline bool ks_may_stay_open(ks_kind kind) { return kind == KS_OMP || kind == KS_PTHREAD; }
static inline bool ks_is_instant(ks_kind kind) { return kind >= KS_MARK && kind <= KS_MODIFY; }

// The warning for a frame that was never ended.
const char *ks_unclosed_code(ks_kind kind);

// The two ends of a deep copy.
typedef struct {
  const char *to_space, *to_label, *from_space, *from_label;
} ks_route;

// What Kokkos calls the end of a copy that is no View.
bool ks_is_scalar_label(const char *label);

// In the order of Kokkos's DeviceType, which is the top byte of a device id.
typedef enum {
  KS_SERIAL,
  KS_OPENMP,
  KS_CUDA,
  KS_HIP,
  KS_OPENMP_TARGET,
  KS_HPX,
  KS_THREADS,
  KS_SYCL,
  KS_OPENACC,
  KS_UNKNOWN_BACKEND,
  KS_BACKEND_COUNT
} ks_backend;

enum { KS_BACKEND_SHIFT = 24, KS_DEVICE_SHIFT = 17 };

static inline ks_backend ks_backend_of(uint32_t device) {
  return KS_MIN(device >> KS_BACKEND_SHIFT, KS_UNKNOWN_BACKEND);
}
const char *ks_backend_name(ks_backend backend);
// Whether a kernel has finished by the time Kokkos reports its end.
static inline bool ks_backend_is_synchronous(ks_backend backend) {
  return backend == KS_SERIAL || backend == KS_OPENMP || backend == KS_THREADS;
}

// Ranks that differ are described by the later mode.
typedef enum {
  KS_TIMING_AUTO,
  KS_TIMING_HOST,
  KS_TIMING_DEVICE,
  KS_TIMING_FENCE,
  KS_TIMING_LAUNCH,
  KS_TIMING_COUNT
} ks_timing;

const char *ks_timing_name(ks_timing timing);

// How two values of one figure combine, across calls, threads or ranks.
typedef enum { KS_MERGE_SUM, KS_MERGE_MIN, KS_MERGE_MAX, KS_MERGE_RULE_COUNT } ks_merge_rule;

const char *ks_merge_rule_name(ks_merge_rule rule);
double ks_merged(ks_merge_rule rule, double a, double b);
