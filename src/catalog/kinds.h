// The vocabulary that the recorder, the profile and the reports share.
#pragma once

#include "base/compiler.h"
#include "catalog/warnings.h"

typedef enum {
#define KS_KIND(id, ...) KS_##id,
#include "catalog/kinds.def"
#undef KS_KIND
  KS_KIND_COUNT
} ks_kind;

typedef enum {
  KS_IS_KERNEL = 1,       // Kokkos's, or one that was launched without it
  KS_IS_WORK = 2,         // its time on a GPU, if it has any, is its cost
  KS_HAS_DEVICE = 4,      // Kokkos gives it a device id
  KS_IS_FOREIGN = 8,      // it comes from a runtime other than Kokkos
  KS_IS_ON_GPU = 16,      // it takes no time on the host
  KS_IS_INSTANT = 32,     // it takes no time at all
  KS_OVERLAPS = 64,       // it does not nest, and so stays out of all totals
  KS_MAY_STAY_OPEN = 128, // at the end with no warning, as in a pool of threads
  KS_KOKKOS_KERNEL_TRAITS = KS_IS_KERNEL | KS_IS_WORK | KS_HAS_DEVICE,
  KS_GPU_WORK_TRAITS = KS_IS_WORK | KS_IS_FOREIGN | KS_IS_ON_GPU,
} ks_trait;

// The part of the account that time on the host belongs to.
typedef enum {
  KS_PART_HOST,
  KS_PART_KERNELS,
  KS_PART_COPIES,
  KS_PART_FENCES,
  KS_PART_MPI,
  KS_PART_COUNT
} ks_part;

typedef struct {
  const char *name;
  unsigned traits;
  ks_part part;
  ks_warning_id if_unclosed;
} ks_kind_info;

extern const ks_kind_info ks_kinds[KS_KIND_COUNT];

ks_kind ks_kind_named(const char *name);
static inline const char *ks_kind_name(ks_kind kind) { return ks_kinds[kind].name; }
// False for a kind that is out of range, as one from a damaged arena may be.
static inline bool ks_kind_is(ks_kind kind, unsigned traits) {
  return (unsigned)kind < KS_KIND_COUNT && (ks_kinds[kind].traits & traits) == traits;
}
static inline bool ks_is_kernel(ks_kind kind) { return ks_kind_is(kind, KS_KOKKOS_KERNEL_TRAITS); }
static inline bool ks_is_any_kernel(ks_kind kind) { return ks_kind_is(kind, KS_IS_KERNEL); }
// For a frame of this kind inside a frame that belongs to `outer`.
ks_part ks_part_within(ks_part outer, ks_kind kind);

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
