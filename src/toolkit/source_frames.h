// Frames for a source, by way of the hot path where that is open.
#pragma once
#include "record/frames.h"

// Returns the frame's timer, or NULL for a frame that is not recorded.
static inline ks_timer *ks_source_begin(ks_thread *thread, ks_kind kind, const char *label) {
  ks_timer *timer = ks_frame_try_begin(ks_hot_thread, kind, 0, label, NULL);
  if (timer) ks_frame_tell_begun(thread, NULL);
  return timer ? timer : (ks_timer *)(uintptr_t)ks_frame_begin(thread, kind, label, 0);
}

// For a runtime whose events nest, and carry nothing from a begin to its end.
static inline void ks_source_push(ks_thread *thread, ks_kind kind, const char *label) {
  if (!ks_source_begin(thread, kind, label)) thread->top->untracked++;
}

static inline void ks_source_pop(ks_thread *thread, ks_kind kind) {
  if (!ks_frame_try_pop(kind)) ks_frame_pop(thread, kind);
}
