// The run over time. The timers' totals are read from outside the hot path, whenever a window ends.
// For one thread at a time, under ks_guarded.
#pragma once

#include "sources/stacks/sampler.h"

// For a sample of the main thread's own code, running or blocked.
void ks_windows_note(const ks_stack_sample *sample);
void ks_windows_update(bool is_last);
