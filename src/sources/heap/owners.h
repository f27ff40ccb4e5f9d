// Tells the program's blocks from those that the C library and the runtimes keep for themselves.
#pragma once
#include "base/map.h"
#include "sources/heap/stacks.h"

// These need ks_guarded. `known` remembers the answers for return addresses.
bool ks_heap_is_runtimes_own(ks_map *known, const ks_heap_origin *origin);
// Whether a frame is outside the C and C++ libraries, the runtimes and kscope.
bool ks_heap_is_programs_frame(ks_map *known, const void *return_address);
bool ks_heap_is_kscopes_frame(ks_map *known, const void *return_address);
