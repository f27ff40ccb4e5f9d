// The checks, one to a file. Each is given the events that it needs by check.c.
#pragma once

#include "analysis/holders.h"
#include "tools/check/faults.h"

// Kokkos grows its scratch during a launch and keeps it, and often gives no label for it.
static inline bool ks_is_programs_view(const char *label) {
  return !ks_is_kokkos_buffer(label) && strcmp(label, "[unlabeled]") != 0;
}

// Allocations and frees inside a kernel.
void ks_kernel_memory_start(void);
void ks_kernel_memory_note_version(const char *version);
void ks_kernel_memory_begin(const ks_event *event);
void ks_kernel_memory_end(const ks_event *event);
void ks_kernel_memory_check(const ks_memory_event *event);

// DualViews that are modified on both sides.
void ks_dual_views_note_memory(const ks_memory_event *event);
void ks_dual_views_check(const ks_event *event);

// Deep copies whose two ends overlap. Each thread has one of these.
typedef struct {
  const ks_timer *suspect;
  ks_warning_count *warning;
} ks_copy_watch;

void ks_copies_begin(ks_copy_watch *watch, const ks_event *event, uint64_t *note);
void ks_copies_end(ks_copy_watch *watch, const ks_event *event);

// Views and regions that Kokkos::finalize found still there.
void ks_leftovers_check(void);
