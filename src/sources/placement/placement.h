// Records where this rank runs, and how its kernels were built, in every run that makes a profile.
#pragma once

#include "record/layout.h"

// Under ks_guarded, on the thread that starts kscope. The others do nothing without it.
void ks_placement_start(void);
// For a new timer, or a new device of a known one, while the code that launches it is on the stack.
void ks_placement_note(const ks_timer *timer);
// Before a profile is taken.
void ks_placement_flush(void);
