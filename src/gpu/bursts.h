// A record costs the launching thread a microsecond or two. So operations that are short, frequent
// and steady get one only in bursts, and the rest are estimated from the bursts on either side.
#pragma once

#include "gpu/details.h"

// The operations of one frame that have one function and about one size.
typedef struct ks_burst_site ks_burst_site;

// For the one thread that offers operations. NULL at a limit, and then the operation is timed.
ks_burst_site *ks_burst_site_of(const ks_timer *frame, const ks_gpu_operation *operation);
bool ks_burst_takes(const ks_burst_site *site, ks_kind kind);

// From any thread.
void ks_bursts_hold(bool is_held);    // meanwhile, everything is timed
void ks_bursts_limit(double seconds); // and so is every operation that lasts this long

// The others are for one thread at a time, and go through a site's operations in their order.
// Times are in nanoseconds.
typedef struct {
  double length, busy;     // the latter leaves out what overlapped other work
  double latency, spacing; // from its call to its start, and from the end of the work before
} ks_burst_sample;

void ks_burst_note_target(ks_burst_site *site, const ks_work_target *target, uint64_t size);
void ks_burst_learn(ks_burst_site *site, ks_burst_sample sample);
ks_burst_sample ks_burst_expected(ks_burst_site *site);
// Adds an operation that has no record to its target, and returns the timer.
ks_timer *ks_burst_estimate(ks_burst_site *site, uint64_t size);
