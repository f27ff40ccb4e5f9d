// Finds where the program's Kokkos keeps each callback. A release may insert slots without raising
// the interface's version, but its setters keep their names, and so show the place.
#include "base/compiler.h"

#pragma GCC visibility push(default)
#include <kscope.h>

typedef void callback(void);

#define IN_KOKKOS(mangled) __asm__("_ZN6Kokkos5Tools12Experimental" mangled) __attribute__((weak))
kscope_event_set kokkos_get_callbacks(void) IN_KOKKOS("13get_callbacksEv");
void kokkos_set_callbacks(kscope_event_set)
    IN_KOKKOS("13set_callbacksE25Kokkos_Profiling_EventSet");

// The first of each group of related slots, with its place in Kokkos 3.4 to 5.2.
#define EACH_ANCHOR(X)                                                                             \
  X(0, "17set_init_callbackEPFvimjP34Kokkos_Profiling_KokkosPDeviceInfoE")                         \
  X(4, "31set_begin_parallel_for_callbackEPFvPKcjPmE")                                             \
  X(6, "34set_begin_parallel_reduce_callbackEPFvPKcjPmE")                                          \
  X(8, "32set_begin_parallel_scan_callbackEPFvPKcjPmE")                                            \
  X(10, "24set_push_region_callbackEPFvPKcE")                                                      \
  X(12, "26set_allocate_data_callbackEPFv28Kokkos_Profiling_SpaceHandlePKcPKvmE")                  \
  X(14, "35set_create_profile_section_callbackEPFvPKcPjE")                                         \
  X(18, "26set_profile_event_callbackEPFvPKcE")                                                    \
  X(19, "28set_begin_deep_copy_callbackEPFv28Kokkos_Profiling_SpaceHandlePKcPKvS2_S4_S6_mE")       \
  X(21, "24set_begin_fence_callbackEPFvPKcjPmE")                                                   \
  X(23, "27set_dual_view_sync_callbackEPFvPKcPKvbE")                                               \
  X(25, "29set_declare_metadata_callbackEPFvPKcS3_E")

#define DECLARE(slot, mangled) void kokkos_set_slot_##slot(callback *) IN_KOKKOS(mangled);
EACH_ANCHOR(DECLARE)
#pragma GCC visibility pop

#define SETTER(slot, mangled) [slot] = kokkos_set_slot_##slot,
static void (*const setters[])(callback *) = {EACH_ANCHOR(SETTER)};

static void marker(void) {}

// Beyond the last slot if the setter fills none.
static size_t slot_filled_by(void (*setter)(callback *)) {
  kscope_event_set before = kokkos_get_callbacks();
  setter(marker);
  kscope_event_set after = kokkos_get_callbacks();
  kokkos_set_callbacks(before);
  size_t slot = 0;
  while (slot < KS_COUNT(after.slots) && after.slots[slot] != marker) slot++;
  return slot;
}

void kscope_fit_event_set(kscope_event_set *events) {
  if (!kokkos_get_callbacks || !kokkos_set_callbacks) return;
  kscope_event_set fitted = {0};
  for (size_t from = 0, to = 0; from < KS_COUNT(events->slots); from++, to++) {
    if (from < KS_COUNT(setters) && setters[from]) to = slot_filled_by(setters[from]);
    if (events->slots[from] && to < KS_COUNT(fitted.slots)) fitted.slots[to] = events->slots[from];
  }
  *events = fitted;
}

const char *kscope_initialize(const char *tools, const char *options) {
  if (!kokkos_set_callbacks) return "this program has no Kokkos 3.4 or later";
  kscope_event_set events;
  const char *problem = kscope_get_event_set(tools, options, &events);
  if (problem) return problem;
  kscope_fit_event_set(&events);
  kokkos_set_callbacks(events);
  return NULL;
}
