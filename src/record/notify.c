#include "record/notify.h"

#include "record/state.h"

static bool hears(const ks_listener *listener, const ks_timer *timer) {
  if (timer->kind == KS_MPI) return listener->hears_mpi;
  return !timer->skipped_by || (listener->place && listener->place <= timer->skipped_by->place);
}

void ks_notify_begin(const ks_event *event) {
  for (size_t i = 0; i < ks_recorder.listener_count; i++) {
    const ks_listener *listener = &ks_recorder.listeners[i];
    if (listener->begin && hears(listener, event->timer))
      listener->begin(listener->context, event, &event->timer->notes[i]);
  }
}

KS_INLINE void notify_began(const ks_event *event) {
  for (size_t i = 0; i < ks_recorder.listener_count; i++) {
    const ks_listener *listener = &ks_recorder.listeners[i];
    if (listener->began) listener->began(listener->context, event, &event->timer->notes[i]);
  }
}

KS_INLINE void notify_end(const ks_event *event) {
  for (size_t i = ks_recorder.listener_count; i-- > 0;) {
    const ks_listener *listener = &ks_recorder.listeners[i];
    if (listener->end && hears(listener, event->timer))
      listener->end(listener->context, event, &event->timer->notes[i]);
  }
}

void ks_notify_began(const ks_event *event) { notify_began(event); }

void ks_notify_end(const ks_event *event) { notify_end(event); }

void ks_notify_top_began(ks_thread *thread, const ks_copy *copy) {
  ks_timer *timer = thread->top;
  notify_began(
      &(ks_event){thread, timer, KS_GET(timer->start), (uint32_t)timer->signature, copy, NULL});
}

void ks_notify_ended(ks_thread *thread, ks_timer *timer, uint64_t now) {
  notify_end(&(ks_event){thread, timer, now, (uint32_t)timer->signature, NULL, NULL});
}

void ks_notify_launch(ks_thread *thread, uint64_t correlation) {
  KS_NOTIFY(launch, thread, correlation);
}

bool ks_anyone_hears_messages(void) {
  for (size_t i = 0; i < ks_recorder.listener_count; i++)
    if (ks_recorder.listeners[i].message) return true;
  return false;
}

void ks_notify_message(ks_thread *thread, const ks_message *message) {
  KS_NOTIFY(message, thread, message);
}

void ks_notify_work(const struct ks_device_work *work, const ks_timer *timer) {
  KS_NOTIFY(work, work, timer);
}
