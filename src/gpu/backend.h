// A GPU back end is a plug-in that translates one vendor's records. All else is the core's, where
// it runs without a GPU. A row in backends.def says which of Kokkos's back ends it serves.
#pragma once

#include "base/plugin.h"
#include "gpu/correlation.h"

typedef struct {
  double blocks, threads_per_block, registers, shared_bytes, local_bytes;
} ks_kernel_shape;

typedef struct {
  bool is_release, is_on_host;
  uint64_t address, bytes;
} ks_gpu_allocation;

// What a back end may call. Correlation ids grow from launch to launch, and never wrap round.
typedef struct {
  bool wants_calls, wants_driver_calls; // and with calls, allocations
  // On the program's threads.
  void (*launch)(uint64_t correlation, bool is_expected);
  void (*launch_failed)(uint64_t correlation);
  uint64_t (*enter_call)(const char *name);
  void (*leave_call)(uint64_t id);
  // On any thread. `shape` is NULL for a copy.
  void (*work)(const ks_device_work *work, const ks_kernel_shape *shape);
  void (*allocation)(const ks_gpu_allocation *allocation);
  void (*dropped)(uint64_t count);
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
} ks_gpu_backend;
