// Chooses how frames are timed, from the option and the back ends that turn up.
#pragma once

#include "catalog/kinds.h"

void ks_timing_note_global_fences_off(void);

// After the tools have started. Without `needs_times`, a GPU is left alone unless a mode is asked
// for.
void ks_timing_start(ks_timing timing, bool needs_times);
// Waits for the GPU, whose last records come only when its work is done.
void ks_timing_finish(void);
void ks_timing_note_device(ks_kind kind, uint32_t device);
