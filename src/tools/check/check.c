// The check tool: listens, watches the balance of regions, and hands events to the other checks.
#include "toolkit/host.h"
#include "toolkit/tool.h"
#include "tools/check/checks.h"
#include "tools/check/summary.h"

#include <stdio.h>

typedef struct {
  uint32_t repairs; // the thread's, at its latest end
  const ks_timer *last_popped;
  ks_copy_watch copy;
} thread_state;

static size_t listener_index;

// NULL when the arena is full.
static thread_state *state_of(ks_thread *thread) {
  void **note = &thread->notes[listener_index];
  if (!*note) *note = ks_recorder_take(sizeof(thread_state));
  return *note;
}

static void begin(void *context, const ks_event *event, uint64_t *note) {
  if (event->timer->kind == KS_SECTION) return;
  thread_state *state = state_of(event->thread);
  ks_kernel_memory_begin(event);
  if (state) ks_copies_begin(&state->copy, event, note);
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  const ks_timer *timer = event->timer;
  if (timer->kind == KS_SECTION) return;
  ks_kernel_memory_end(event);
  thread_state *state = state_of(event->thread);
  if (!state) return;
  ks_copies_end(&state->copy, event);
  bool was_ended_by_recorder = state->repairs != event->thread->repairs;
  state->repairs = event->thread->repairs;
  if (timer->kind != KS_REGION) return;
  state->last_popped = timer;
  if (was_ended_by_recorder)
    ks_fault_report((ks_fault){KS_WARN_CHECK_UNCLOSED_REGION, timer->label, timer->parent, 1});
}

// A pop has no label, so the one before it is the best clue.
static void extra_pop(void *context, ks_thread *thread) {
  const thread_state *state = state_of(thread);
  char label[256] = "before any region";
  if (state && state->last_popped)
    snprintf(label, sizeof label, "after %s", state->last_popped->label);
  ks_fault_report((ks_fault){KS_WARN_CHECK_EXTRA_POP, label, thread->top, 1});
}

static void instant(void *context, const ks_event *event) { ks_dual_views_check(event); }

static void memory(void *context, const ks_memory_event *event) {
  ks_kernel_memory_check(event);
  ks_dual_views_note_memory(event);
}

static void metadata(void *context, const char *key, const char *value) {
  if (strcmp(key, "Kokkos Version") == 0) ks_kernel_memory_note_version(value);
}

static bool start(const ks_options *options, ks_error *error) {
  ks_kernel_memory_start();
  listener_index = ks_recorder_listener_count();
  // In first place, since a kernel that the filter leaves out can hang just the same.
  return ks_recorder_listen((ks_listener){.begin = begin,
                                          .end = end,
                                          .extra_pop = extra_pop,
                                          .instant = instant,
                                          .memory = memory,
                                          .metadata = metadata,
                                          .place = 1},
                            error);
}

static void stop(void) {
  if (ks_kokkos_has_finalized()) ks_leftovers_check();
}

const ks_tool ks_tool_check = {
    .name = "check",
    .summary = "Finds allocations inside kernels, Views alive at finalize, unbalanced regions, "
               "DualViews modified on both sides, and overlapping copies.",
    .start = start,
    .stop = stop,
    .report = ks_check_sum_up,
};
