// The recorder's own state. Only record/*.c may include this.
#pragma once

#include "record/recorder.h"

typedef struct {
  // Set while frames need only what the hot path does: timing, and telling light listeners.
  _Atomic bool plain;
  // Set from open until the results are taken, and never in a forked child.
  _Atomic bool active;
  ks_arena_header *header;
  bool is_untied;
  bool keeps_no_tree;                // no tool will read it
  _Atomic bool has_shifted_backends; // Kokkos 3.6.0 puts the back end in the place of the device

  // Called for a new timer, and when a known one comes with another device id.
  void (*on_first_sight)(const ks_timer *timer);
  // Waits for asynchronous work, just before a frame's clock is read.
  _Atomic(void (*)(ks_edge edge, const ks_event *event)) barrier;
  ks_site_sampler site_sampler;
  ks_listener listeners[KS_MAX_LISTENERS];
  _Atomic size_t listener_count; // a tool that samples may be running while the next one starts
  ks_selector selectors[KS_MAX_SELECTORS];
  size_t selector_count;
  bool has_ungoverned_listener;
} ks_recorder_state;

extern ks_recorder_state ks_recorder;

// With a note for each listener.
static inline size_t ks_timer_size(void) {
  return sizeof(ks_timer) + ks_recorder.listener_count * sizeof(uint64_t);
}

// Calls one function of every listener that has it.
#define KS_NOTIFY(function, ...)                                                                   \
  for (const ks_listener *listener = ks_recorder.listeners;                                        \
       listener < ks_recorder.listeners + KS_ACQUIRE(ks_recorder.listener_count); listener++)      \
    if (listener->function) listener->function(listener->context, __VA_ARGS__)
