// The time in which the main thread does not run. Its amount comes from the kernel's own counts,
// and only its place from samples.
#pragma once

#include "sources/stacks/sampler.h"

// On the main thread.
void ks_off_cpu_start(void);
// Both are for one thread at a time, under ks_guarded. `is_last` leaves no time for a later look.
void ks_off_cpu_look(ks_sample_taker *take, bool is_last);
double ks_main_cpu_seconds(void); // as of the last look
