// The one recorder of a process: its arena, names, threads and warnings.
//
// Locks are taken in this order, and a thread may skip any: the session's, the results', the untied
// lock, a tool's own, one of those of the ledger, sections, measures, tables and GPU work, that of
// GPU launches, the recorder's. Listeners run with none of the last three ranks held.
#pragma once

#include "base/diagnostics.h"
#include "base/hash_table.h"
#include "base/same_text.h"
#include "record/listener.h"

enum { KS_GUESSES = 1 << 12 };

struct ks_thread {
  ks_timer *top;    // the innermost open frame, or the thread's root
  uint32_t history; // the salts of the last three timers that began
  uint32_t repairs; // frames that were ended for it
  bool has_listeners, is_untied;
  ks_hash_table children;
  ks_thread *next, *next_spare;
  uintptr_t stack_start, stack_end; // zero until they are asked for
  struct ks_trials *trials;         // the tuner's
  struct ks_mpi_thread *mpi;        // the tool mpi's
  _Atomic(const ks_timer *) poll;   // the MPI call that the thread spins on, until this tick
  _Atomic uint64_t polls_until;
  void *notes[KS_MAX_LISTENERS]; // one for each listener
  ks_timer *guesses[KS_GUESSES]; // what began the last time that the history was the same
};

typedef enum { KS_BEFORE_BEGIN, KS_BEFORE_END } ks_edge;

// Walks one of the header's lists, which other threads may be adding to.
#define KS_EACH_RECORDED(type, item, list)                                                         \
  for (type *item = (type *)KS_ACQUIRE(ks_recorded()->list.head.next); item;                       \
       item = (type *)KS_ACQUIRE(item->link.next))

extern KS_FAST_THREAD_LOCAL ks_thread *ks_this_thread;
// The same while the recorder is plain. Otherwise it is an idle thread, whose guesses all fail.
extern KS_FAST_THREAD_LOCAL ks_thread *ks_hot_thread;

typedef struct {
  const char *path; // of the file that backs the arena, or NULL
  const char *program;
  ks_moment origin;
  bool is_untied;
  // Called for a new timer, and when a known one comes with another device id. Optional.
  void (*on_first_sight)(const ks_timer *timer);
} ks_recorder_setup;

bool ks_recorder_open(ks_recorder_setup setup, ks_error *error);
// Listeners and selectors are added between open and activate. A listener that has only `memory`
// may come later.
bool ks_recorder_listen(ks_listener listener, ks_error *error);
void ks_recorder_select(ks_selector selector);
void ks_recorder_sample_sites(ks_site_sampler sampler);
size_t ks_recorder_listener_count(void);
size_t ks_recorder_selector_count(void);
// Without `keeps_tree`, frames last only as long as they are open.
void ks_recorder_activate(bool keeps_tree);
// True from activation until the results are taken, and never in a forked child.
bool ks_recorder_is_active(void);
void ks_recorder_deactivate(void);
void ks_recorder_set_barrier(void (*barrier)(ks_edge edge, const ks_event *event));

// What has been recorded so far, or NULL before the recorder is open.
const ks_arena_header *ks_recorded(void);
ks_arena_view ks_own_arena(void);
static inline int ks_own_rank(void) { return KS_GET(ks_recorded()->rank); }
static inline int ks_world_size(void) { return KS_GET(ks_recorded()->world_size); }
// For what a job should say once, and not once for each rank.
static inline bool ks_is_first_rank(void) { return ks_own_rank() == 0; }

void ks_recorder_set_rank(int rank, int world_size);
void ks_recorder_set_timing(ks_timing timing);
bool ks_recorder_add_backend(ks_backend backend); // true if it is new
void ks_recorder_set_workers(uint32_t count);
void ks_recorder_set_finalized(void);
void ks_recorder_set_outcome(ks_outcome outcome);
void ks_recorder_set_aborting(void);
void ks_recorder_set_startup(double seconds);
// Parts of the header that the sampler of stacks, the GPU's correlation and the tracer keep
// themselves.
ks_last_stack *ks_recorder_last_stack(void);
ks_device_totals *ks_recorder_devices(void);
ks_trace_progress *ks_recorder_trace_file(void);

// The functions below are thread-safe. Those that return a pointer give NULL when the arena is
// full.
ks_thread *ks_recorder_thread(void);        // also brings ks_hot_thread up to date
ks_thread *ks_recorder_active_thread(void); // the same, or NULL if the recorder is not active
ks_thread *ks_recorder_threads(void);       // the first of all
// The innermost frame of a thread that may be running, or its root. Safe in a signal handler.
const ks_timer *ks_top_of(const ks_thread *thread);
void *ks_recorder_take(size_t size);
// Appends a finished item to one of the header's lists.
#define KS_RECORD_ITEM(list, item)                                                                 \
  ks_recorder_publish(offsetof(ks_arena_header, list), &(item)->link)
void ks_recorder_publish(size_t list_offset, ks_link *item);
ks_name *ks_recorder_name(const char *text);
const char *ks_recorder_text(const char *text);
// True while labels are few, and after that for one that is known.
bool ks_recorder_admits_label(const char *label);
ks_timer *ks_recorder_timer(ks_timer *parent, ks_kind kind, const char *label,
                            const ks_route *route);
void ks_recorder_set_metadata(const char *key, const char *value);
// Metadata from Kokkos, which listeners hear of.
void ks_recorder_declare(const char *key, const char *value);
void ks_recorder_set_option(const char *name, const char *value);
// `key` is as in profile/origin.h.
void ks_recorder_set_origin(const char *key, const char *value);
// `name` may be empty.
void ks_recorder_warn_times(ks_warning_id id, const char *name, uint64_t count);
static inline void ks_recorder_warn(ks_warning_id id, const char *name) {
  ks_recorder_warn_times(id, name, 1);
}
// One that stays out of profiles until the caller has raised its count.
ks_warning_count *ks_recorder_new_warning(ks_warning_id id, const char *name);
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
