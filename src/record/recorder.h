// The one recorder of a process: its arena, names, threads and warnings.
#pragma once

#include "base/diagnostics.h"
#include "base/same_text.h"
#include "base/table.h"
#include "record/listener.h"

enum { KS_GUESSES = 1 << 12 };

struct ks_thread {
  ks_timer *top;    // the innermost open frame, or the thread's root
  uint32_t history; // the salts of the last three timers that began
  uint32_t repairs; // frames that were ended for it
  bool has_listeners;
  ks_table children;
  ks_thread *next, *next_spare;
  struct ks_trials *trials;      // the tuner's
  void *notes[KS_MAX_LISTENERS]; // one for each listener
  ks_timer *guesses[KS_GUESSES]; // what began the last time that the history was the same
};

typedef enum { KS_BEFORE_BEGIN, KS_BEFORE_END } ks_edge;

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
  void (*on_first_sight)(ks_kind kind, uint32_t device);
  // Waits for asynchronous work, just before a frame's clock is read.
  _Atomic(void (*)(ks_edge edge, const ks_event *event)) barrier;
  ks_listener listeners[KS_MAX_LISTENERS];
  _Atomic size_t listener_count; // a tool that samples may be running while the next one starts
  ks_selector selectors[KS_MAX_SELECTORS];
  size_t selector_count;
  bool has_ungoverned_listener;
} ks_recorder_state;

extern ks_recorder_state ks_recorder;

// For what a job should say once, and not once for each rank.
static inline bool ks_is_first_rank(void) { return KS_GET(ks_recorder.header->rank) == 0; }

// With a note for each listener.
static inline size_t ks_timer_size(void) {
  return sizeof(ks_timer) + ks_recorder.listener_count * sizeof(uint64_t);
}

// Walks one of the header's lists, which other threads may be adding to.
#define KS_EACH_RECORDED(type, item, list)                                                         \
  for (type *item = (type *)KS_ACQUIRE(ks_recorder.header->list.head.next); item;                  \
       item = (type *)KS_ACQUIRE(item->link.next))

// Calls one function of every listener that has it.
#define KS_NOTIFY(function, ...)                                                                   \
  for (const ks_listener *listener = ks_recorder.listeners;                                        \
       listener < ks_recorder.listeners + KS_ACQUIRE(ks_recorder.listener_count); listener++)      \
    if (listener->function) listener->function(listener->context, __VA_ARGS__)
extern KS_FAST_THREAD_LOCAL ks_thread *ks_this_thread;
// The same while the recorder is plain. Otherwise it is an idle thread, whose guesses all fail.
extern KS_FAST_THREAD_LOCAL ks_thread *ks_hot_thread;

// `path` names the file that backs the arena, or is NULL.
bool ks_recorder_open(const char *path, ks_moment origin, const char *program, ks_error *error);
// Listeners and selectors are added between open and activate.
bool ks_recorder_listen(ks_listener listener, ks_error *error);
void ks_recorder_select(ks_selector selector);
void ks_recorder_activate(void);
void ks_recorder_deactivate(void);
void ks_recorder_set_barrier(void (*barrier)(ks_edge edge, const ks_event *event));
size_t ks_recorder_size(void);

// The functions below are thread-safe. Those that return a pointer give NULL when the arena is
// full.
ks_thread *ks_recorder_thread(void);  // also brings ks_hot_thread up to date
ks_thread *ks_recorder_threads(void); // the first of all
void *ks_recorder_take(size_t size);
void ks_recorder_publish(ks_list *list, ks_link *item);
ks_name *ks_recorder_name(const char *text);
const char *ks_recorder_text(const char *text);
ks_timer *ks_recorder_timer(ks_timer *parent, ks_kind kind, const char *label,
                            const ks_route *route);
void ks_recorder_set_pair(ks_list *list, const char *key, const char *value);
// `code` is a literal; `name` may be empty.
void ks_recorder_warn_times(const char *code, const char *name, uint64_t count);
static inline void ks_recorder_warn(const char *code, const char *name) {
  ks_recorder_warn_times(code, name, 1);
}
// One that stays out of profiles until the caller has raised its count.
ks_warning_count *ks_recorder_new_warning(const char *code, const char *name);
// Counts an event that could not be recorded.
void ks_recorder_drop(void);

static inline bool ks_is_tool_fence(const char *label) {
  return strstr(label, "Kokkos Profile Tool Fence") ||
         strstr(label, "tool_invoked_fence: Tool Requested Fence");
}

// `kept` is the text of a ks_name. Labels are the same if they agree as far as they are kept.
static inline bool ks_same_label(const char *kept, const char *label) {
  const ks_name *name = (const ks_name *)(kept - offsetof(ks_name, text));
  return KS_LIKELY(ks_same_text(kept, label)) ||
         (name->is_cut && strncmp(kept, label, KS_MAX_LABEL) == 0);
}
static inline uint64_t ks_label_hash(const char *label, uint64_t seed) {
  return ks_hash_bytes(label, strnlen(label, KS_MAX_LABEL), seed);
}
