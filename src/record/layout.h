// What the recorder keeps in its arena. Another process may read it at any moment, even after this
// one has died, so: lists only grow, an item is complete before it is published, and whatever
// changes afterwards is atomic. Pointers are the writer's; readers relocate them by `base`.
// The layout is private to a build.
#pragma once

#include "base/clock.h"
#include "catalog/kinds.h"
#include "catalog/tables.h"

enum {
  KS_MAX_DEPTH = 1 << 16,
  KS_MAX_TIMERS = 1 << 20,
  KS_MAX_UNFOLDED = 100000, // timers or names, beyond which a new label loses its numbers
  KS_MAX_LABEL = 1 << 14,
  KS_MAX_WARNINGS = 100,
  KS_ARENA_LIMIT = 1 << 29,
  KS_TIMELINE_STEPS = 128,
  KS_SPOOL_SIZE = 1 << 16,
  KS_HISTOGRAM_BINS = 4 * 42,
};

// The first member of every list item.
typedef struct ks_link {
  _Atomic(struct ks_link *) next;
  uint32_t position; // in its list, from 1; a reader that checks it cannot be led in a circle
} ks_link;

typedef struct {
  ks_link head;
  ks_link *last;
} ks_list;

// One for each distinct text.
typedef struct {
  uint32_t hash;
  bool is_tool_fence, is_cut;
  _Atomic uint8_t filter_verdict;
  _Atomic uint64_t sampler_count;
  struct ks_timer *spare_section;
  char text[];
} ks_name;

// The latest call of a timer whose call site was taken. It stands for the calls since the one
// before.
typedef struct {
  struct ks_call_sites_cell *site;
  uint64_t calls_until; // the count of calls, with this one
  uint64_t ticks_before;
  double weight;
  bool is_timed; // its duration has been added to the site
} ks_sampled_call;

// The calls whose duration fell into each bin, and their sum in ticks, or on a GPU in nanoseconds.
typedef struct {
  _Atomic uint64_t sum, calls;
} ks_histogram_bin;

typedef struct {
  ks_histogram_bin bins[KS_HISTOGRAM_BINS];
} ks_histogram;

// A node of one thread's call tree. It can be open only once at a time, so it is its own stack
// frame.
typedef struct ks_timer {
  ks_link link;
  uint64_t signature; // kind and latest device id, for one comparison on the hot path
  const char *label;
  struct ks_timer *parent;

  _Atomic uint64_t start; // zero while closed
  _Atomic uint64_t calls, ticks, shortest, longest;
  _Atomic double squared_ticks;
  _Atomic(ks_histogram *) histogram;
  uint64_t histogram_due;     // the ticks at which it gets one
  uint64_t next_sampled_call; // whose call site is wanted, so that it leaves the hot path
  ks_kind kind;
  uint32_t salt;         // a hash of `number`
  uint32_t untracked;    // frames open directly inside this one that got no timer
  _Atomic uint32_t peer; // of an MPI call that is open

  ks_name *name;
  const ks_route *route;
  const struct ks_timer *proxy_for; // another thread's, under which this thread works
  struct ks_timer *next_spare;      // of a destroyed section
  uint32_t number, depth;
  bool is_transient, is_taken;
  uint8_t part;            // a ks_part
  _Atomic uint8_t on_host; // a kernel on a synchronous back end
  _Atomic uint32_t device; // the latest id, as Kokkos usually lays it out
  struct ks_transient *transient_child;
  const struct ks_selector *skipped_by; // while it is open but not timed
  _Atomic uint64_t copied;
  _Atomic uint64_t allocations, allocated, freed, peak;
  _Atomic uint64_t device_calls, device_nanoseconds, device_longest;
  _Atomic(ks_histogram *) device_histogram;
  uint64_t stopped_early; // when another thread stopped its clock, as OpenMP does for a worker
  struct ks_reading *readings;
  ks_sampled_call sampled;
  uint64_t notes[]; // one for each listener, kept from begin to end
} ks_timer;

// A timer's `peer` is one of the first two, or KS_FIRST_PEER plus a rank in MPI_COMM_WORLD.
enum { KS_NO_PEER, KS_ANY_PEER, KS_FIRST_PEER, KS_AMONG_OTHER_PEERS = 1 << 30 };

static inline ks_backend ks_timer_backend(const ks_timer *timer) {
  return ks_backend_of(KS_GET(timer->device));
}

// The frame around this one; for a worker, that of the thread that it works for.
static inline const ks_timer *ks_frame_around(const ks_timer *timer) {
  return timer->proxy_for ? timer->proxy_for : timer->parent;
}

typedef struct {
  ks_link link;
  const char *name;
  _Atomic uint64_t live, peak, allocations, allocated;
  _Atomic uint64_t peak_number; // counts the times that the peak has risen
  _Atomic(const ks_timer *) peak_timer;
  // If the allocation that made the peak has replaced a block of the same label, that one's size.
  _Atomic uint64_t replaced_at_peak;
  _Atomic(const struct ks_site *) peak_site;
  const void *peak_block; // until the next allocation
  // The highest use in each step of 2^step_shift ticks. Steps double when the run outgrows them.
  _Atomic uint32_t step_shift, last_step;
  uint64_t step_end;      // in ticks
  uint64_t untimed_bytes; // allocated or freed since the clock was last read
  _Atomic uint64_t timeline[KS_TIMELINE_STEPS];
} ks_space_account;

// The blocks of one label, allocated under one timer in one space.
typedef struct ks_site {
  ks_link link;
  ks_space_account *space;
  const ks_timer *timer;
  const char *label;
  struct ks_site *likely_next; // to allocate
  uint64_t sampled_blocks;     // how many had been allocated when the call site was last taken
  _Atomic uint64_t bytes, blocks, freed_bytes, freed_blocks;
  // What the site held at peak `peak_number`. If that is not the space's latest, the site has not
  // changed since the latest, so `bytes` and `blocks` are the answer. No peak copies the live set.
  _Atomic uint64_t peak_number, bytes_at_peak, blocks_at_peak;
} ks_site;

// A further column of some nodes, or of the run as a whole.
typedef struct {
  ks_link link;
  const char *name, *unit, *group;
  ks_merge_rule rule;
  uint8_t is_inclusive;
  const char *dividend, *divisor; // of a quotient, which has no readings
} ks_gauge;

typedef struct ks_reading {
  ks_link link;
  const ks_gauge *gauge;
  const ks_timer *timer; // NULL for the run
  struct ks_reading *next_of_timer;
  _Atomic double value;
} ks_reading;

// Statistics of a value that is sampled now and then.
typedef struct {
  ks_link link;
  const char *name, *unit;
  _Atomic double count, mean, squared_deviations, min, max;
} ks_series;

// A row of one of the tables. Its keys point to timers, other cells and names. In a table with a
// window, all its columns stand once for each window.
typedef struct {
  ks_link link;
  ks_table_id table;
  ks_datum columns[];
} ks_cell;

// A metadata pair or an option's value.
typedef struct {
  ks_link link;
  const char *key;
  _Atomic(const char *) value;
} ks_pair;

typedef struct {
  ks_link link;
  ks_warning_id id;
  const char *name;
  _Atomic uint64_t count;
} ks_warning_count;

// Trace records on their way to the file, kept here so that a launcher can add them after a crash.
// Positions count on through each reuse of `bytes`.
typedef struct {
  ks_link link;
  uint32_t stream;
  _Atomic uint64_t filled, written;
  uint8_t bytes[KS_SPOOL_SIZE];
} ks_spool;

// Where the search of one tuning context stands.
typedef struct {
  ks_link link;
  const char *context;
  _Atomic(const char *) choice;
  const void *leader; // the tuner's, for which `choice` was worded
  _Atomic double default_cost, tuned_cost, seconds;
  _Atomic uint64_t requests, trials, failures;
  _Atomic uint8_t has_goal, is_settled, keeps_default;
} ks_tuning_state;

// How far the process got with its results, which tells a launcher what is left to do.
typedef enum {
  KS_RECORDING,
  KS_PART_SAVED,
  KS_PART_SAVED_WITH_ALL_RANKS, // inside MPI_Finalize, which most ranks leave together
  KS_DELIVERED,
  KS_UNSAVED // reported, but the arena is the only copy
} ks_outcome;

typedef struct {
  _Atomic uint64_t count, busy_nanoseconds, launches, resolved, failures;
} ks_device_totals;

typedef struct {
  _Atomic(const char *) path; // NULL unless the file is open
  _Atomic uint64_t size;
  uint64_t device, inode;
} ks_trace_progress;

// Where the main thread was seen last.
typedef struct {
  _Atomic(const struct ks_stacks_cell *) stack;
  _Atomic(const char *) state;
  _Atomic uint64_t ticks;
} ks_last_stack;

typedef struct {
  _Atomic uint64_t magic; // written last
  uintptr_t base;
  int32_t pid, cores;
  uint64_t node_memory;
  ks_moment origin;
  const char *program;
  _Atomic int32_t rank, world_size;
  _Atomic uint32_t threads, workers, backends; // a bit for each ks_backend that ran a kernel
  _Atomic ks_timing timing;
  _Atomic uint64_t dropped;
  _Atomic(const ks_timer *) main_root; // of the thread that started kscope
  ks_device_totals devices;
  _Atomic double finalize_date; // zero until Kokkos finalizes
  _Atomic ks_outcome outcome;
  _Atomic double outcome_date;
  _Atomic bool is_aborting; // it waits in MPI_Abort for its launcher
  _Atomic bool has_outgrown_file;
  ks_trace_progress trace;
  _Atomic uint32_t window_doublings;
  ks_last_stack last_stack;
  _Atomic double startup; // the seconds from the start of the process to `origin`
  ks_list timers, spaces, sites, gauges, readings, series, metadata, settings, warnings, spools,
      tunings, origin_facts, cells;
} ks_arena_header;

typedef struct {
  const ks_arena_header *header;
  size_t size;
} ks_arena_view;

#define KS_ARENA_MAGIC                                                                             \
  (0x6b73636f70650000u + sizeof(ks_arena_header) * 131 + sizeof(ks_timer) * 17 + sizeof(ks_site) + \
   sizeof(ks_space_account))
