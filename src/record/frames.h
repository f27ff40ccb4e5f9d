// Opening and closing frames. The inline half is the hot path. Programs repeat themselves, so like
// a branch predictor it guesses the next timer from the last three, and checks the guess with one
// string comparison. It does the whole job or nothing, and then the general half takes over.
#pragma once

#include "record/children.h"
#include "record/durations.h"
#include "record/notify.h"

KS_INLINE uint64_t ks_signature(ks_kind kind, uint32_t device) {
  return (uint64_t)kind << 32 | device;
}

// Marks in the signature and in the id of a kernel that the filter has refused.
#define KS_REFUSED_SIGNATURE ((uint64_t)1 << 63)
#define KS_REFUSED_ID ((uint64_t)1)

// A counter that runs behind on another core must not turn into centuries.
KS_INLINE uint64_t ks_ticks_between(uint64_t start, uint64_t end) {
  return KS_LIKELY(end > start) ? end - start : 0;
}

// If it returns true, ks_timer_start_histogram must follow.
KS_INLINE bool ks_timer_add_call(ks_timer *timer, uint64_t ticks) {
  KS_ADD(timer->calls, 1);
  KS_ADD(timer->ticks, ticks);
  KS_ADD(timer->squared_ticks, (double)(int64_t)ticks * (double)(int64_t)ticks);
  if (!KS_LIKELY(ticks >= KS_GET(timer->shortest))) KS_SET(timer->shortest, ticks);
  if (!KS_LIKELY(ticks <= KS_GET(timer->longest))) KS_SET(timer->longest, ticks);
  ks_histogram *histogram = KS_GET(timer->histogram);
  if (!KS_LIKELY(histogram)) return KS_GET(timer->ticks) >= timer->histogram_due;
  ks_histogram_add(histogram, ticks, 1);
  return false;
}

KS_INLINE void ks_timer_count(ks_timer *timer, uint64_t ticks) {
  if (ks_timer_add_call(timer, ticks)) ks_timer_start_histogram(timer, ticks);
}

KS_INLINE void ks_timer_stop(ks_timer *timer, uint64_t now) {
  uint64_t start = KS_GET(timer->start);
  KS_SET(timer->start, 0);
  ks_timer_count(timer, ks_ticks_between(start, now));
}

KS_INLINE ks_timer **ks_guess(ks_thread *thread, ks_kind kind) {
  return &thread->guesses[(thread->history + thread->top->salt + kind) % KS_GUESSES];
}

KS_INLINE void ks_remember(ks_thread *thread, const ks_timer *timer) {
  thread->history = thread->history << 4 ^ timer->salt;
}

KS_INLINE void ks_stack_push(ks_thread *thread, ks_timer *timer) {
  thread->top = timer;
  ks_remember(thread, timer);
}

// A copy is known by its route and anything else by its label.
KS_INLINE ks_timer *ks_guessed_timer(ks_thread *thread, ks_kind kind, uint64_t signature,
                                     const char *label, const ks_route *route) {
  ks_timer *timer = *ks_guess(thread, kind);
  if (!KS_LIKELY(timer && timer->parent == thread->top && timer->signature == signature))
    return NULL;
  return KS_LIKELY(route ? ks_same_route(timer->route, route) : ks_same_text(timer->label, label))
             ? timer
             : NULL;
}

// If it returns a timer, ks_frame_tell_begun must follow.
KS_INLINE ks_timer *ks_frame_try_begin(ks_thread *thread, ks_kind kind, uint32_t device,
                                       const char *label, const ks_route *route) {
  uint64_t now = ks_clock_counter(); // first, so that the comparison overlaps the slow read
  ks_timer *timer = ks_guessed_timer(thread, kind, ks_signature(kind, device), label, route);
  if (!timer || !KS_LIKELY(KS_GET(timer->calls) < timer->next_sampled_call)) return NULL;
  ks_stack_push(thread, timer);
  KS_SET(timer->start, now);
  return timer;
}

KS_INLINE void ks_frame_tell_begun(ks_thread *thread, const ks_copy *copy) {
  if (!KS_LIKELY(!thread->has_listeners)) ks_notify_top_began(thread, copy);
}

KS_COLD void ks_frame_end_with_histogram(ks_thread *thread, ks_timer *timer, uint64_t now,
                                         uint64_t ticks);

// Each call is its last act, so that it saves no registers.
KS_INLINE void ks_frame_end_top(ks_thread *thread) {
  ks_timer *timer = thread->top;
  uint64_t now = ks_clock_counter(), ticks = ks_ticks_between(KS_GET(timer->start), now);
  KS_SET(timer->start, 0);
  thread->top = timer->parent;
  if (ks_timer_add_call(timer, ticks))
    ks_frame_end_with_histogram(thread, timer, now, ticks);
  else if (!KS_LIKELY(!thread->has_listeners))
    ks_notify_ended(thread, timer, now);
}

// A frame's id is its timer's address. An id from the program is compared and never followed.
KS_INLINE bool ks_frame_try_end(uint64_t id) {
  ks_thread *thread = ks_hot_thread;
  if (!KS_LIKELY((uintptr_t)thread->top == id)) return false;
  ks_frame_end_top(thread);
  return true;
}

// Returns the id, or 0.
KS_INLINE uint64_t ks_frame_try_begin_refused(ks_kind kind, uint32_t device, const char *label) {
  ks_thread *thread = ks_hot_thread;
  ks_timer *timer = ks_guessed_timer(
      thread, kind, ks_signature(kind, device) | KS_REFUSED_SIGNATURE, label, NULL);
  if (!timer) return 0;
  ks_stack_push(thread, timer);
  return (uintptr_t)timer | KS_REFUSED_ID;
}

KS_INLINE bool ks_frame_try_end_refused(uint64_t id) {
  ks_thread *thread = ks_hot_thread;
  if (((uintptr_t)thread->top | KS_REFUSED_ID) != id) return false;
  thread->top = thread->top->parent;
  return true;
}

KS_INLINE bool ks_frame_try_pop(ks_kind kind) {
  ks_thread *thread = ks_hot_thread;
  if (!KS_LIKELY(thread->top->kind == kind && !thread->top->untracked)) return false;
  ks_frame_end_top(thread);
  return true;
}

// Returns the frame's id, or 0 for a frame that is not recorded.
uint64_t ks_frame_begin(ks_thread *thread, ks_kind kind, const char *label, uint32_t device);
// The same for work that this thread does for a frame of another, as a worker in a parallel region.
// The profile shows it beneath that frame. It must be ended by ks_frame_end.
uint64_t ks_frame_begin_under(ks_thread *thread, const ks_timer *other, ks_kind kind,
                              const char *label);
// Puts all the frames that this thread begins beneath a frame of another, until it leaves.
ks_timer *ks_frames_join(ks_thread *thread, const ks_timer *other);
void ks_frames_leave(ks_thread *thread, ks_timer *proxy);
void ks_frame_begin_copy(ks_thread *thread, const ks_copy *copy);
void ks_frame_end(ks_thread *thread, uint64_t id);
// Ends the innermost region or copy, for which Kokkos passes no id.
void ks_frame_pop(ks_thread *thread, ks_kind kind);
void ks_frame_instant(ks_thread *thread, ks_kind kind, const char *label, const void *pointer,
                      bool on_device);
// Ends every open frame, each with a warning.
void ks_frames_close_all(ks_thread *thread);
