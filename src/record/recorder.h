// The one recorder of a process: its arena, names, threads and warnings.
#pragma once

#include "base/diagnostics.h"
#include "base/table.h"
#include "record/listener.h"

struct ks_thread {
  ks_timer *top;    // the innermost open frame, or the thread's root
  ks_timer **guess; // where the timer that is likely to begin next is remembered
  ks_table children;
  ks_thread *next_spare;
  uint32_t number;
};

typedef enum { KS_BEFORE_BEGIN, KS_BEFORE_END } ks_edge;

typedef struct {
  // Set while frames need timing and nothing else; every other case takes the general path.
  _Atomic bool plain;
  // Set from open until the results are taken, and never in a forked child.
  _Atomic bool active;
  ks_arena_header *header;

  // Called for a new timer, and when a known one comes with another device id.
  void (*on_first_sight)(ks_kind kind, uint32_t device);
  // Waits for asynchronous work, just before a frame's clock is read.
  _Atomic(void (*)(ks_edge edge, const ks_event *event)) barrier;
  ks_listener listeners[KS_MAX_LISTENERS];
  size_t listener_count;
} ks_recorder_state;

extern ks_recorder_state ks_recorder;
// One pointer, so that it fits the small reserve for this model in a library that is opened late.
extern _Thread_local ks_thread *ks_this_thread __attribute__((tls_model("initial-exec")));

// `path` names the file that backs the arena, or is NULL.
bool ks_recorder_open(const char *path, ks_moment origin, const char *program, ks_error *error);
// Listeners are added between open and activate.
bool ks_recorder_listen(ks_listener listener);
void ks_recorder_activate(void);
void ks_recorder_deactivate(void);
void ks_recorder_set_barrier(void (*barrier)(ks_edge edge, const ks_event *event));
size_t ks_recorder_size(void);

// The functions below are thread-safe. Those that return a pointer give NULL when the arena is
// full.
ks_thread *ks_recorder_thread(void);
void *ks_recorder_take(size_t size);
void ks_recorder_publish(ks_list *list, ks_link *item);
ks_name *ks_recorder_name(const char *text);
const char *ks_recorder_text(const char *text);
ks_timer *ks_recorder_timer(ks_timer *parent, ks_kind kind, const char *label,
                            const ks_route *route);
void ks_recorder_set_pair(ks_list *list, const char *key, const char *value);
// `code` is a literal; `name` may be empty.
void ks_recorder_warn(const char *code, const char *name);
// Counts an event that could not be recorded.
void ks_recorder_drop(void);

// Labels are the same if they agree as far as they are kept.
static inline bool ks_same_label(const char *kept, const char *label) {
  return strncmp(kept, label, KS_MAX_LABEL) == 0;
}
static inline uint64_t ks_label_hash(const char *label, uint64_t seed) {
  return ks_hash_bytes(label, strnlen(label, KS_MAX_LABEL), seed);
}
