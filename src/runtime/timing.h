// Chooses how frames are timed, from the option and the back ends that turn up.
#pragma once

#include "base/kinds.h"

void ks_timing_note_global_fences_off(void);
void ks_timing_set_fence_action(void (*fence)(uint32_t device));
void ks_timing_note_kokkos_version(const char *version);
// After the recorder is open.
void ks_timing_start(ks_timing timing);
// Waits for the GPU, whose last records come only when its work is done.
void ks_timing_finish(void);
void ks_timing_note_device(ks_kind kind, uint32_t device);
