// Between the core and the CUPTI plug-in, which only translates.
#pragma once

#include "record/device.h"
#include "tools/plugin.h"

typedef struct {
  double blocks, threads_per_block, registers, shared_bytes, local_bytes;
} ks_kernel_shape;

typedef struct {
  bool is_release, is_on_host;
  uint64_t address, bytes;
} ks_cuda_allocation;

typedef struct {
  bool wants_calls, wants_driver_calls; // and with calls, allocations
  // On the program's threads.
  void (*launch)(uint32_t correlation, bool is_expected);
  void (*launch_failed)(uint32_t correlation);
  uint64_t (*enter_call)(const char *name);
  void (*leave_call)(uint64_t id);
  // On any thread. `shape` is NULL for a copy.
  void (*work)(const ks_device_work *work, const ks_kernel_shape *shape);
  void (*allocation)(const ks_cuda_allocation *allocation);
  void (*dropped)(uint64_t count);
} ks_cuda_client;

typedef struct {
  ks_plugin head;
  bool (*start)(const ks_cuda_client *client, ks_error *error);
  // Delivers the records of finished work, or with `force` all records.
  void (*flush)(bool force);
  void (*stop)(void);
} ks_cupti_plugin;
