// Joins work on a GPU to the frame that launched it. A launch is noted on the program's thread
// under the vendor's correlation id; the work is reported later, from any thread, under the same
// id. Nothing here knows a vendor, so it runs without a GPU.
#pragma once

#include "record/recorder.h"

// Work that comes after this many later launches no longer finds its frame.
enum { KS_REMEMBERED_LAUNCHES = 1 << 18, KS_MOST_DEVICES = 64 };

typedef struct ks_device_work {
  uint64_t correlation;
  uint32_t device;
  ks_kind kind; // KS_GPU_KERNEL or KS_GPU_COPY
  const char *name;
  uint64_t start, end; // as ks_clock_nanoseconds; zero if the work never finished
  uint64_t bytes;
  uint32_t stream;
} ks_device_work;

// One kernel or copy, as its launch shows it. Those of a frame that are alike take alike times.
typedef struct {
  uint64_t correlation;
  ks_kind kind;      // KS_GPU_KERNEL or KS_GPU_COPY
  uint64_t function; // tells kernels, block sizes and ways of copying apart
  uint64_t size;     // blocks or bytes
} ks_gpu_operation;

// `is_expected` if the launch counts as unresolved until some work comes under its id.
void ks_device_launch(ks_timer *frame, uint64_t correlation, bool is_expected);
// The same, from one thread only. False if the operation is to be estimated and get no record.
bool ks_device_offer(ks_timer *frame, const ks_gpu_operation *operation);
void ks_device_launch_failed(uint64_t correlation);
// Round a call in which the host allocates or frees; the second also ends a copy's call.
void ks_device_allocating(ks_timer *frame, uint64_t correlation);
void ks_device_returned(uint64_t correlation, bool has_failed);

// Both return the timer that the work was added to, or NULL. `shape` and `memory` may be NULL.
struct ks_kernel_shape;
ks_timer *ks_device_record_in_detail(const ks_device_work *work,
                                     const struct ks_kernel_shape *shape, const char *memory);
static inline ks_timer *ks_device_record(const ks_device_work *work) {
  return ks_device_record_in_detail(work, NULL, NULL);
}
// Goes through the launches whose work has ended, in their order, to add estimates and idle time.
// With `is_last` no more records are awaited.
void ks_device_settle(bool is_last);
// How many launches are worth waiting for.
uint64_t ks_device_awaited(void);
// Stops waiting for those so far. They stay unresolved unless their work does come.
void ks_device_give_up(void);
