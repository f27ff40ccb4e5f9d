// Telling the listeners of a frame's edges, each with its own note of the timer.
#pragma once

#include "record/recorder.h"

void ks_notify_begin(const ks_event *event);
void ks_notify_began(const ks_event *event);
void ks_notify_end(const ks_event *event);

// Both are the hot path's last act, so that it needs no stack frame of its own.
void ks_notify_top_began(ks_thread *thread, const ks_copy *copy);
void ks_notify_ended(ks_thread *thread, ks_timer *timer, uint64_t now);

void ks_notify_launch(ks_thread *thread, uint64_t correlation);
bool ks_anyone_hears_messages(void);
void ks_notify_message(ks_thread *thread, const ks_message *message);
void ks_notify_work(const struct ks_device_work *work, const ks_timer *timer);
