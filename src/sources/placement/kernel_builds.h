// Whether each kernel that runs was compiled with optimization, and its Kokkos for debugging.
#pragma once

#include "record/layout.h"

// Counts a kernel, and is false once there have been too many. Thread-safe.
bool ks_kernel_build_is_wanted(void);
// While the code that launches it is on the stack. Under ks_guarded, one thread at a time.
void ks_kernel_build_record(const ks_timer *kernel);
