// What is known of the Unified Runtime's queues, devices and kernels. Thread-safe. A description
// lasts for good, since work may be reported after its handles have been released.
#pragma once

#include "base/compiler.h"

typedef struct {
  void *handle;
  uint32_t number;
  _Atomic bool is_introduced; // to the core
  // From its clock to ours, and when that was read. See events.c.
  uint64_t offset, correction, compared_at;
} ks_ur_device;

typedef struct {
  void *context;
  ks_ur_device *device;
  uint32_t number;
  uint64_t last_end; // of its reported work
  uint64_t busy_in;  // the last collection that met unfinished work here
} ks_ur_queue;

typedef struct {
  uint32_t registers;
  size_t local_bytes, private_bytes;
  char name[];
} ks_ur_kernel;

// NULL if the runtime refuses to tell, or memory has run out.
ks_ur_queue *ks_ur_queue_of(void *handle);
const ks_ur_kernel *ks_ur_kernel_of(void *handle, const ks_ur_queue *queue);
// For a handle that has just been created, and may have the address of an earlier one.
void ks_ur_forget(const void *handle);
