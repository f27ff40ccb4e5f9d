// The latest calls to the GPU's runtime: a ring in the order of their ids. One graph launch has
// much work, so an entry stays until the ring comes round.
#pragma once

#include "gpu/bursts.h"

enum { KS_LEVELS = 4 };

typedef struct {
  ks_timer *frame;
  ks_burst_site *site;
  uint64_t correlation, size;
  uint64_t from, called, until; // in ticks: its frame's begin, and the call's begin and end
  uint64_t start, end, busy;    // of its work so far, in nanoseconds
  uint32_t calls[KS_LEVELS];    // which call it was, of the frame and of those around it
  bool is_unresolved, is_awaited;
  bool takes_kernels, takes_copies; // as its own time, and not as children
  bool is_estimated, is_allocation, is_copy;
  bool has_no_work; // for certain
} ks_launch;

void ks_launches_add(const ks_launch *launch);
// Off the launching thread, so that the next launches find their memory mapped.
void ks_launches_prepare(void);
// If it finds the launch, the caller may change it until ks_launches_release.
ks_launch *ks_launches_hold(uint64_t correlation);
void ks_launches_release(void);
// For one that is held.
void ks_launch_resolve(ks_launch *launch);

// For one thread at a time. Copies the next launches that are not settled and wait for no record.
size_t ks_launches_to_settle(ks_launch *copies, size_t most, bool is_last);
// The first of those have been settled, and `resolved` of them only by that.
void ks_launches_settled(size_t count, size_t resolved);
