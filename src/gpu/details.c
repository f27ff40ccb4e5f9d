#include "gpu/details.h"

#include "base/alloc.h"
#include "catalog/gpu_words.h"
#include "gpu/occupancy.h"

#include <math.h>

enum { REMEMBERED_TARGETS = 1 << 10 };

static ks_gpu_device devices[KS_MOST_DEVICES];

void ks_details_note_device(uint32_t id, const ks_gpu_device *device) {
  ks_own_work++;
  devices[id % KS_MOST_DEVICES] = *device;
  ks_gpu_devices_cell *cell =
      KS_CELL(gpu_devices, ks_recorder_text(device->name), device->multiprocessors,
              (int64_t)device->bandwidth, (int64_t)device->fp64, (int64_t)device->fp32,
              .link = (int64_t)device->link);
  if (cell) KS_ADD(cell->count, 1);
  ks_own_work--;
}

static ks_gpu_kernels_cell *kernel_cell(const ks_timer *timer, const ks_device_work *work,
                                        const ks_kernel_shape *shape) {
  const ks_gpu_device *device = &devices[work->device % KS_MOST_DEVICES];
  ks_occupancy occupancy = ks_occupancy_of(shape, device);
  ks_gpu_kernels_cell *cell = KS_CELL(
      gpu_kernels, .node = timer, .symbol = ks_recorder_text(work->name),
      .block = (int64_t)shape->threads_per_block, .registers = (int64_t)shape->registers,
      .local = (int64_t)shape->local_bytes, .shared = (int64_t)shape->shared_bytes,
      .multiprocessors = device->multiprocessors, .resident_blocks = occupancy.blocks,
      .limit = ks_recorder_text(occupancy.limit), .at_register_cap = occupancy.is_at_register_cap);
  if (cell) KS_SET(cell->occupancy, occupancy.share);
  return cell;
}

static ks_work_target find_target(ks_timer *timer, const ks_device_work *work,
                                  const ks_kernel_shape *shape, const char *memory) {
  ks_work_target target = {.timer = timer};
  if (shape) target.kernel = kernel_cell(timer, work, shape);
  if (memory)
    target.copy = KS_CELL(gpu_copies, timer, ks_recorder_text(memory),
                          .is_large = work->bytes >= KS_LARGE_COPY);
  return target;
}

static uint64_t hash_of_shape(const ks_kernel_shape *shape) {
  return ks_hash_mix((uint64_t)shape->threads_per_block << 32 | (uint64_t)shape->shared_bytes,
                     (uint64_t)shape->registers << 32 | (uint64_t)shape->local_bytes);
}

// Symbols are long, so recent targets are found by the address of the name.
ks_work_target ks_details_target(ks_timer *timer, const ks_device_work *work,
                                 const ks_kernel_shape *shape, const char *memory) {
  static struct remembered {
    uint64_t hash;
    ks_work_target target;
  } recent[REMEMBERED_TARGETS];
  uint64_t rest = shape ? hash_of_shape(shape) : (uintptr_t)memory + (work->bytes >= KS_LARGE_COPY);
  uint64_t hash =
      ks_hash_mix(ks_hash_mix((uintptr_t)timer + work->device, (uintptr_t)work->name), rest);
  struct remembered *known = &recent[hash % REMEMBERED_TARGETS];
  if (known->hash != hash || known->target.timer != timer)
    *known = (struct remembered){hash, find_target(timer, work, shape, memory)};
  return known->target;
}

static double share_of(double blocks, int64_t room) {
  return room > 0 ? fmin(blocks / (double)room, 1) : 0;
}

void ks_details_add(const ks_work_target *target, double calls, double seconds, double size) {
  ks_gpu_kernels_cell *kernel = target->kernel;
  if (kernel) {
    KS_ADD(kernel->seconds, seconds);
    KS_ADD(kernel->calls, calls);
    KS_ADD(kernel->blocks, calls * size);
    KS_ADD(kernel->spread, seconds * share_of(size, kernel->multiprocessors));
    KS_ADD(kernel->filled,
           seconds * share_of(size, kernel->multiprocessors * kernel->resident_blocks));
  }
  if (target->copy) {
    KS_ADD(target->copy->seconds, seconds);
    KS_ADD(target->copy->calls, calls);
    KS_ADD(target->copy->bytes, calls * size);
  }
}
