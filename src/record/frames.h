// Opening and closing frames. The inline half is the hot path: programs repeat themselves, so the
// timer that began next last time is tried first, at the price of one string comparison. Each of
// those functions does the whole job or nothing, and then the general half takes over.
#pragma once

#include "record/recorder.h"

KS_INLINE uint64_t ks_signature(ks_kind kind, uint32_t device) {
  return (uint64_t)kind << 32 | device;
}

// A counter that runs behind on another core must not turn into centuries.
KS_INLINE uint64_t ks_ticks_between(uint64_t start, uint64_t end) {
  return end > start ? end - start : 0;
}

KS_INLINE void ks_timer_count(ks_timer *timer, uint64_t ticks) {
  KS_ADD(timer->calls, 1);
  KS_ADD(timer->ticks, ticks);
  KS_ADD(timer->squared_ticks, (double)(int64_t)ticks * (double)(int64_t)ticks);
  if (ticks < KS_GET(timer->shortest)) KS_SET(timer->shortest, ticks);
  if (ticks > KS_GET(timer->longest)) KS_SET(timer->longest, ticks);
}

KS_INLINE void ks_timer_stop(ks_timer *timer, uint64_t now) {
  uint64_t start = KS_GET(timer->start);
  KS_SET(timer->start, 0);
  ks_timer_count(timer, ks_ticks_between(start, now));
}

KS_INLINE void ks_stack_push(ks_thread *thread, ks_timer *timer) {
  thread->top = timer;
  thread->guess = &timer->likely_child;
}

KS_INLINE void ks_stack_pop(ks_thread *thread, ks_timer *timer) {
  thread->top = timer->parent;
  thread->guess = &timer->likely_sibling;
}

KS_INLINE bool ks_same_route(const ks_route *kept, const ks_route *route) {
  return ks_same_label(kept->to_label, route->to_label) &&
         ks_same_label(kept->from_label, route->from_label) &&
         ks_same_label(kept->to_space, route->to_space) &&
         ks_same_label(kept->from_space, route->from_space);
}

// A copy is known by its route and anything else by its label.
KS_INLINE ks_timer *ks_guessed_timer(const ks_thread *thread, uint64_t signature, const char *label,
                                     const ks_route *route) {
  ks_timer *timer = *thread->guess;
  if (!KS_LIKELY(timer && timer->signature == signature)) return NULL;
  bool same = route ? ks_same_route(timer->route, route) : strcmp(timer->label, label) == 0;
  return KS_LIKELY(same) ? timer : NULL;
}

KS_INLINE ks_thread *ks_plain_thread(void) {
  return KS_LIKELY(KS_GET(ks_recorder.plain)) ? ks_this_thread : NULL;
}

KS_INLINE ks_timer *ks_frame_try_begin(uint64_t signature, const char *label,
                                       const ks_route *route) {
  ks_thread *thread = ks_plain_thread();
  ks_timer *timer = KS_LIKELY(thread) ? ks_guessed_timer(thread, signature, label, route) : NULL;
  if (!timer) return NULL;
  ks_stack_push(thread, timer);
  KS_SET(timer->start, ks_clock_counter());
  return timer;
}

KS_INLINE void ks_frame_end_top(ks_thread *thread) {
  ks_timer *timer = thread->top;
  ks_timer_stop(timer, ks_clock_counter());
  ks_stack_pop(thread, timer);
}

// A frame's id is its timer's address. An id from the program is compared and never followed.
KS_INLINE bool ks_frame_try_end(uint64_t id) {
  ks_thread *thread = ks_plain_thread();
  if (!KS_LIKELY(thread && (uintptr_t)thread->top == id)) return false;
  ks_frame_end_top(thread);
  return true;
}

KS_INLINE bool ks_frame_try_pop(ks_kind kind) {
  ks_thread *thread = ks_plain_thread();
  if (!KS_LIKELY(thread && thread->top->kind == kind && !thread->top->untracked)) return false;
  ks_frame_end_top(thread);
  return true;
}

// Returns the frame's id, or 0 for a frame that is not recorded.
uint64_t ks_frame_begin(ks_thread *thread, ks_kind kind, const char *label, uint32_t device);
void ks_frame_begin_copy(ks_thread *thread, const ks_copy *copy);
void ks_frame_end(ks_thread *thread, uint64_t id);
// Ends the innermost region or copy, for which Kokkos passes no id.
void ks_frame_pop(ks_thread *thread, ks_kind kind);
void ks_frame_instant(ks_thread *thread, ks_kind kind, const char *label, const void *pointer,
                      bool on_device);
// Ends every open frame, each with a warning.
void ks_frames_close_all(ks_thread *thread);

void ks_notify_begin(const ks_event *event);
void ks_notify_end(const ks_event *event);
