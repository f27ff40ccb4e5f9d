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

// `is_expected` if the launch counts as unresolved until some work comes under its id.
void ks_device_launch(ks_timer *frame, uint64_t correlation, bool is_expected);
void ks_device_launch_failed(uint64_t correlation);
// Returns the timer that the work was added to, or NULL.
ks_timer *ks_device_record(const ks_device_work *work);
// How many launches are worth waiting for.
uint64_t ks_device_awaited(void);
// Stops waiting for those so far. They stay unresolved unless their work does come.
void ks_device_give_up(void);
