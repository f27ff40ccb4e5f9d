// LD_PRELOAD is inherited, so a preloaded source also lands in shells and helpers, which must stay
// silent. Kokkos starts kscope in any process. A preloaded source starts it only in "the program":
// the launcher's own child, whatever that has become through exec.
#pragma once
#include "toolkit/source.h"

// From the library's constructor, or from an event that comes before it.
void ks_preload_begin(void);
// Like ks_source_enter.
ks_thread *ks_preload_enter(void);
// From the library's destructor. Gives the program a profile if nothing has asked for one so far.
void ks_preload_end(void);
