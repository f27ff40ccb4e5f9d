// What a back end may tell about the hardware, in terms that fit any vendor.
#pragma once

#include "base/diagnostics.h"

typedef struct {
  char name[128];
  double bandwidth, fp64, fp32, link; // nominal, in bytes or flops a second; zero if unknown
  uint32_t multiprocessors, warp_size;
  // Of one multiprocessor. Its registers lie in `partitions`, and a warp takes whole units of them.
  uint32_t most_warps, most_blocks;
  uint32_t registers, partitions, register_unit, most_thread_registers;
  uint32_t shared_bytes, shared_unit, shared_reserve; // the last is taken by each block
} ks_gpu_device;

typedef struct {
  enum { KS_TO_DEVICE, KS_TO_HOST, KS_GPU_FAULTS, KS_CPU_FAULTS } kind;
  uint64_t address, start, end; // the times as ks_clock_nanoseconds
  uint64_t amount;              // bytes or faults
} ks_gpu_migration;

typedef enum {
  // Amounts.
  KS_BYTES_READ,
  KS_BYTES_WRITTEN,
  KS_SECTORS,  // of 32 bytes, that the first-level cache was asked for
  KS_REQUESTS, // a warp's loads and stores
  // Shares of the peak, from 0 to 1.
  KS_OCCUPIED,
  KS_ISSUING,
  KS_IN_FP64,
  KS_COUNTER_COUNT
} ks_gpu_counter;

// All that one device did in a few microseconds. A counter that it lacks is zero.
typedef struct {
  uint64_t start, end; // as ks_clock_nanoseconds
  float values[KS_COUNTER_COUNT];
} ks_counter_sample;

enum { KS_BURST_SAMPLES = 1024 };

// Bursts are taken on kscope's own thread.
typedef struct {
  bool (*open)(uint32_t device, ks_error *error);
  // Samples for some milliseconds, between the two calls of `running`. Returns how many it took.
  size_t (*take_burst)(ks_counter_sample samples[KS_BURST_SAMPLES], void (*running)(bool));
  void (*close)(void);
} ks_gpu_counter_source;
