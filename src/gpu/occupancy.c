#include "gpu/occupancy.h"

static uint32_t units_of(uint32_t amount, uint32_t unit) { return (amount + unit - 1) / unit; }

static uint32_t blocks_by_registers(const ks_gpu_device *device, uint32_t registers,
                                    uint32_t warps) {
  uint32_t units = units_of(KS_MAX(registers, 1) * device->warp_size, device->register_unit);
  uint32_t units_in_partition = device->registers / device->partitions / device->register_unit;
  return units_in_partition / units * device->partitions / warps;
}

static uint32_t blocks_by_shared_memory(const ks_gpu_device *device, uint32_t bytes) {
  uint32_t units = units_of(bytes + device->shared_reserve, device->shared_unit);
  return units ? device->shared_bytes / device->shared_unit / units : UINT32_MAX;
}

ks_occupancy ks_occupancy_of(const ks_kernel_shape *shape, const ks_gpu_device *device) {
  if (!device->most_warps || shape->threads_per_block < 1) return (ks_occupancy){.limit = ""};
  uint32_t warps = units_of((uint32_t)shape->threads_per_block, device->warp_size),
           registers = (uint32_t)shape->registers;
  uint32_t by_size = KS_MIN(device->most_warps / warps, device->most_blocks),
           by_registers = blocks_by_registers(device, registers, warps),
           by_shared = blocks_by_shared_memory(device, (uint32_t)shape->shared_bytes);
  uint32_t blocks = KS_MIN(by_size, KS_MIN(by_registers, by_shared));
  return (ks_occupancy){.blocks = blocks,
                        .share = (double)(blocks * warps) / device->most_warps,
                        .limit = blocks * warps == device->most_warps ? ""
                                 : blocks == by_size                  ? "block size"
                                 : blocks == by_registers             ? "registers"
                                                                      : "shared memory",
                        .is_at_register_cap =
                            registers >= device->most_thread_registers ||
                            blocks_by_registers(device, registers + 1, warps) < blocks};
}
