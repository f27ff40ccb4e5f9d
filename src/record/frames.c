#include "record/frames.h"

#include "record/state.h"
#include "record/transient.h"

static void wait_at(ks_edge edge, const ks_event *event) {
  void (*barrier)(ks_edge, const ks_event *) = KS_ACQUIRE(ks_recorder.barrier);
  if (barrier) barrier(edge, event);
}

static uint32_t usual_layout(uint32_t device) {
  // Once any SYCL instance is destroyed, Kokkos 5.0 gives the others the device number -1, which
  // borrows from the back end's bits and reads as Threads.
  const uint32_t one_device = 1u << KS_DEVICE_SHIFT;
  if ((device + one_device) / one_device * one_device == (uint32_t)KS_SYCL << KS_BACKEND_SHIFT)
    return device + one_device;
  if (!KS_GET(ks_recorder.has_shifted_backends)) return device;
  return device >> KS_DEVICE_SHIFT << KS_BACKEND_SHIFT | device % (1u << KS_DEVICE_SHIFT);
}

static bool runs_on_host(ks_kind kind, uint32_t device) {
  return ks_is_kernel(kind) && ks_backend_is_synchronous(ks_backend_of(usual_layout(device)));
}

static void note_device(ks_timer *timer, uint32_t device) {
  timer->signature = ks_signature(timer->kind, device);
  KS_SET(timer->device, usual_layout(device));
  KS_SET(timer->on_host, runs_on_host(timer->kind, device));
  if (ks_recorder.on_first_sight) ks_recorder.on_first_sight(timer);
}

// The timer for a frame inside the current one, or NULL if it is not to be recorded.
static ks_timer *child_for(ks_thread *thread, ks_kind kind, const char *label,
                           const ks_route *route, uint32_t device) {
  uint64_t signature = ks_signature(kind, device);
  ks_timer *timer = ks_hot_thread == thread
                        ? NULL // the hot path has tried the guess
                        : ks_guessed_timer(thread, kind, signature, label, route);
  if (timer) return timer;
  if (!ks_recorder.keeps_no_tree && !thread->top->is_transient)
    timer = ks_child_timer(&thread->children, thread->top, kind, label, route,
                           runs_on_host(kind, device));
  // The hot path could end such a frame without giving it back, but then nobody listens anyway.
  if (!timer && !KS_GET(ks_recorder.plain)) timer = ks_transient_child(thread->top, kind, label);
  if (!timer || (kind == KS_FENCE && timer->name->is_tool_fence)) return NULL;
  if (!timer->is_transient) *ks_guess(thread, kind) = timer;
  if (timer->signature != signature || timer->is_transient) note_device(timer, device);
  return timer;
}

static const ks_selector *first_to_refuse(ks_name *name) {
  for (size_t i = 0; i < ks_recorder.selector_count; i++)
    if (!ks_recorder.selectors[i].selects(name)) return &ks_recorder.selectors[i];
  return NULL;
}

static bool concerns_anyone(const ks_timer *timer) {
  return !timer->skipped_by || ks_recorder.has_ungoverned_listener;
}

// A skipped kernel still gets a frame, so that its end is recognised; it just reads no clock.
static void open_frame(ks_event *event) {
  ks_timer *timer = event->timer;
  if (ks_is_kernel(timer->kind)) timer->skipped_by = first_to_refuse(timer->name);
  if (!timer->skipped_by && !timer->is_transient &&
      KS_GET(timer->calls) >= timer->next_sampled_call)
    ks_recorder.site_sampler.frame(timer);
  if (concerns_anyone(timer)) {
    wait_at(KS_BEFORE_BEGIN, event);
    ks_notify_begin(event);
  }
  ks_stack_push(event->thread, timer);
  if (timer->skipped_by) return;
  KS_SET(timer->start, event->ticks = ks_clock_ticks());
  ks_notify_began(event);
}

static void leave_proxy(ks_thread *thread) {
  if (thread->top->proxy_for && !thread->top->is_taken) thread->top = thread->top->parent;
}

static void close_top(ks_thread *thread) {
  ks_timer *timer = thread->top;
  ks_event event = {.thread = thread, .timer = timer, .device = (uint32_t)timer->signature};
  if (concerns_anyone(timer)) wait_at(KS_BEFORE_END, &event);
  if (KS_LIKELY(KS_GET(timer->start)))
    ks_timer_stop(timer, event.ticks = ks_clock_ticks());
  else
    event.ticks = timer->stopped_early;
  timer->untracked = 0;
  thread->top = timer->parent;
  leave_proxy(thread);
  if (concerns_anyone(timer)) ks_notify_end(&event);
  timer->is_taken = false;
}

static void close_abandoned_top(ks_thread *thread) {
  ks_kind kind = thread->top->kind;

  if (thread->top->proxy_for) {
    thread->top->is_taken = false;
    leave_proxy(thread);
    return;
  }
  if (!ks_kind_is(kind, KS_MAY_STAY_OPEN)) {
    thread->repairs++;
    ks_recorder_warn(ks_kinds[kind].if_unclosed, thread->top->label);
  }
  close_top(thread);
}

static void close_down_to(ks_thread *thread, const ks_timer *timer) {
  while (thread->top != timer) close_abandoned_top(thread);
  close_top(thread);
}

// Kokkos opens no region and no copy inside a copy, so that copy has ended with an exception.
static void close_failed_copy(ks_thread *thread) {
  if (thread->top->kind == KS_COPY) close_abandoned_top(thread);
}

uint64_t ks_frame_begin(ks_thread *thread, ks_kind kind, const char *label, uint32_t device) {
  if (kind == KS_REGION) close_failed_copy(thread);
  ks_timer *timer = child_for(thread, kind, label, NULL, device);
  if (!timer) {
    thread->top->untracked += kind == KS_REGION;
    return 0;
  }
  open_frame(&(ks_event){.thread = thread, .timer = timer, .device = device});
  if (!timer->skipped_by) return (uintptr_t)timer;
  if (ks_hot_thread == thread) timer->signature |= KS_REFUSED_SIGNATURE;
  return (uintptr_t)timer | KS_REFUSED_ID;
}

ks_timer *ks_frames_join(ks_thread *thread, const ks_timer *other) {
  bool is_elsewhere =
      other && other != thread->top && !other->is_transient && !thread->top->is_transient;
  ks_timer *proxy = is_elsewhere ? ks_child_proxy(&thread->children, thread->top, other) : NULL;
  if (!proxy) return NULL;
  proxy->is_taken = true;
  return thread->top = proxy;
}

void ks_frames_leave(ks_thread *thread, ks_timer *proxy) {
  if (!proxy || !proxy->is_taken) return;
  while (thread->top != proxy) close_abandoned_top(thread);
  proxy->is_taken = false;
  proxy->untracked = 0;
  leave_proxy(thread);
}

uint64_t ks_frame_begin_under(ks_thread *thread, const ks_timer *other, ks_kind kind,
                              const char *label) {
  ks_timer *proxy = ks_frames_join(thread, other);
  uint64_t id = ks_frame_begin(thread, kind, label, 0);
  if (proxy) proxy->is_taken = false;
  leave_proxy(thread); // if the frame is not recorded
  return id;
}

void ks_frame_begin_copy(ks_thread *thread, const ks_copy *copy) {
  close_failed_copy(thread);
  ks_timer *timer = child_for(thread, KS_COPY, "", &copy->route, 0);
  if (!timer) {
    thread->top->untracked++;
    return;
  }
  KS_ADD(timer->copied, copy->bytes);
  open_frame(&(ks_event){.thread = thread, .timer = timer, .copy = copy});
}

// The innermost open frame with this id, or with none, of this kind.
static const ks_timer *open_frame_on(const ks_thread *thread, uint64_t id, ks_kind kind) {
  const ks_timer *timer = thread->top;
  while (timer && (id ? (uintptr_t)timer != id : timer->kind != kind)) timer = timer->parent;
  return timer;
}

// Among other threads' frames, the one that began last.
static const ks_timer *untied_frame(ks_thread **owner, uint64_t id, ks_kind kind) {
  const ks_timer *latest = NULL;
  for (ks_thread *thread = ks_recorder_threads(); thread; thread = thread->next) {
    const ks_timer *timer = open_frame_on(thread, id, kind);
    if (!timer || (latest && KS_GET(timer->start) < KS_GET(latest->start))) continue;
    latest = timer;
    *owner = thread;
  }
  return latest;
}

static void end_frame(ks_thread *thread, uint64_t id, ks_kind kind) {
  const ks_timer *timer = open_frame_on(thread, id, kind);
  if (!timer && ks_recorder.is_untied) timer = untied_frame(&thread, id, kind);
  if (timer)
    close_down_to(thread, timer);
  else
    ks_recorder_warn(kind == KS_REGION ? KS_WARN_EXTRA_POP : KS_WARN_EXTRA_END, "");
  if (!timer && kind == KS_REGION) KS_NOTIFY(extra_pop, thread);
}

void ks_frame_end(ks_thread *thread, uint64_t id) {
  if (id & ~KS_REFUSED_ID) end_frame(thread, id & ~KS_REFUSED_ID, KS_OTHER);
}

void ks_frame_pop(ks_thread *thread, ks_kind kind) {
  if (thread->top->untracked)
    thread->top->untracked--;
  else
    end_frame(thread, 0, kind);
}

void ks_frame_instant(ks_thread *thread, ks_kind kind, const char *label, const void *pointer,
                      bool on_device) {
  ks_timer *timer = child_for(thread, kind, label, NULL, 0);
  if (!timer) return;
  ks_timer_count(timer, 0);
  ks_remember(thread, timer);
  ks_event event = {.thread = thread, .timer = timer, .device = on_device, .pointer = pointer};
  KS_NOTIFY(instant, &event);
  timer->is_taken = false;
}

void ks_frames_close_all(ks_thread *thread) {
  while (thread->top->parent) close_abandoned_top(thread);
  thread->top->untracked = 0;
}

void ks_frame_end_with_histogram(ks_thread *thread, ks_timer *timer, uint64_t now, uint64_t ticks) {
  ks_timer_start_histogram(timer, ticks);
  if (thread->has_listeners) ks_notify_ended(thread, timer, now);
}
