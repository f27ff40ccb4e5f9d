// A GPU back end is a plug-in that translates one vendor's records. All else is the core's, where
// it runs without a GPU. A row in backends.def says which of Kokkos's back ends it serves.
#pragma once

#include "base/plugin.h"
#include "gpu/correlation.h"
#include "gpu/hardware.h"

typedef struct ks_kernel_shape {
  double blocks, threads_per_block, registers, shared_bytes, local_bytes;
} ks_kernel_shape;

typedef struct {
  bool is_release, is_on_host;
  uint64_t address, bytes;
} ks_gpu_allocation;

// What a back end may call. Correlation ids grow from launch to launch, and never wrap round.
typedef struct {
  bool wants_calls, wants_driver_calls; // and with calls, allocations
  // The rest of this group is for a back end that can do more than time work.
  // In place of `launch`, from one thread only: false if the operation is to go without a record.
  bool (*offer)(const ks_gpu_operation *operation);
  // Round a call that allocates or frees. `returned` also follows a copy's call, which may block.
  void (*allocating)(uint64_t correlation);
  void (*returned)(uint64_t correlation, bool has_failed);
  // Before the device's first work.
  void (*device)(uint32_t id, const ks_gpu_device *device);
  // In place of `work`, for a copy to or from the host, whose memory is of this kind.
  void (*host_copy)(const ks_device_work *work, const char *memory);
  // On the thread that has just made the first allocation of unified memory.
  void (*expect_migrations)(void);
  void (*migration)(const ks_gpu_migration *migration);
  // NULL unless they are wanted. Called from `start`, with the program's device.
  void (*sample_counters)(const ks_gpu_counter_source *source, uint32_t device);
  // On the program's threads.
  void (*launch)(uint64_t correlation, bool is_expected);
  void (*launch_failed)(uint64_t correlation);
  uint64_t (*enter_call)(const char *name);
  void (*leave_call)(uint64_t id);
  // On any thread. `shape` is NULL for a copy.
  void (*work)(const ks_device_work *work, const ks_kernel_shape *shape);
  void (*allocation)(const ks_gpu_allocation *allocation);
  void (*dropped)(uint64_t count);
  // No more records can be trusted. The core stops a back end that it watches, and times with
  // fences.
  void (*failed)(const char *reason);
  // For hardware counters that are read round each kernel. The frame is NULL if none wants them.
  void *(*launching_frame)(void);
  const void *(*new_counter)(const char *name); // one thread at a time
  void (*count)(void *frame, const void *const *counters, const double *values, size_t number);
  void (*counters_failed)(const char *reason);
} ks_gpu_client;

typedef struct {
  ks_plugin head;
  // In the launcher, for a runtime that takes tools only as it starts, which is before Kokkos loads
  // kscope: sets the variables that make it load this plug-in. Optional.
  void (*start_before_kokkos)(const char *own_path);
  // At the first event on a device.
  bool (*start)(const ks_gpu_client *client, ks_error *error);
  // Delivers the records of finished work, or with `force` all records.
  void (*flush)(bool force);
  void (*stop)(void);
  // Waits at most that long for the GPU's work. False if it may not have ended. Optional.
  bool (*await_work)(double seconds);
} ks_gpu_backend;
