// What the tool stacks offers to other sources.
#pragma once

#include "sources/stacks/sampler.h"

// The calling thread's stack, for a cell's key. NULL if the tool is off. It takes a lock and about
// a microsecond, so callers keep the answer.
const ks_stacks_cell *ks_stack_here(void);
// From now on, the main thread's samples also go to this function, on kscope's own thread.
void ks_stacks_share_samples(ks_sample_taker *take);
