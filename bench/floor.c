// The least that any timing tool can do: one clock read at each begin and each end.
#include "base/clock.h"

KS_EXPORT uint64_t floor_ticks;

#define HOOK(name)                                                                                 \
  KS_EXPORT void kokkosp_##name(void) { floor_ticks += ks_clock_counter(); }

HOOK(begin_parallel_for)
HOOK(end_parallel_for)
HOOK(begin_parallel_reduce)
HOOK(end_parallel_reduce)
HOOK(begin_parallel_scan)
HOOK(end_parallel_scan)
HOOK(begin_fence)
HOOK(end_fence)
HOOK(push_profile_region)
HOOK(pop_profile_region)
HOOK(begin_deep_copy)
HOOK(end_deep_copy)
HOOK(allocate_data)
HOOK(deallocate_data)
