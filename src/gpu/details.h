// The tables gpu_devices, gpu_kernels and gpu_copies.
#pragma once

#include "gpu/backend.h"
#include "record/cells.h"

// Where one operation is added up. The cells may be NULL.
typedef struct {
  ks_timer *timer;
  ks_gpu_kernels_cell *kernel;
  ks_gpu_copies_cell *copy;
} ks_work_target;

// From any thread.
void ks_details_note_device(uint32_t id, const ks_gpu_device *device);

// The others are for one thread at a time. `shape` and `memory` may be NULL.
ks_work_target ks_details_target(ks_timer *timer, const ks_device_work *work,
                                 const ks_kernel_shape *shape, const char *memory);
// `size` is that of one call, in blocks or bytes. With no calls, it corrects the time alone.
void ks_details_add(const ks_work_target *target, double calls, double seconds, double size);
