// The call sites of frames and allocations: of the first calls, and then of ever fewer, within a
// budget of time. Long calls are caught by the samples of CPU time as well.
#pragma once

#include "base/compiler.h"

void ks_call_sites_start(void);
// Adds the durations of this thread's latest sampled calls.
void ks_call_sites_flush(void);
