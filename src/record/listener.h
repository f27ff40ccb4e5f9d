// The seam for whatever wants events as they happen. Listeners see well-nested frames: the recorder
// has repaired bad nesting and dropped tool-induced fences. They run on the program's threads,
// outside the timed interval and with no lock held.
#pragma once

#include "record/layout.h"

typedef struct ks_thread ks_thread;
struct ks_device_work;

typedef struct {
  ks_route route;
  const void *to, *from;
  uint64_t bytes;
} ks_copy;

// A frame's begin or end, or an instant.
typedef struct {
  ks_thread *thread;
  ks_timer *timer;
  uint64_t ticks;      // when the frame's clock was read; zero at `begin`, which comes before that
  uint32_t device;     // for a DualView, whether the device side is meant
  const ks_copy *copy; // at the begin of a copy
  const void *pointer; // of a DualView
} ks_event;

typedef struct {
  bool is_release;
  const char *space, *label;
  const void *pointer;
  uint64_t bytes;
  // Filled in by the ledger: the space after the event, and whether the event changed it.
  uint64_t live, peak;
  bool is_counted;
  ks_site *site; // of an allocation that is counted
} ks_memory_event;

// One end of an MPI message, inside the frame of the call that sent or received it.
typedef struct {
  bool is_received;
  int peer, tag; // the peer's rank in MPI_COMM_WORLD
  uint64_t bytes, ticks;
} ks_message;

// Each function is optional. `note` belongs to the listener, one for each timer.
typedef struct {
  void *context;
  void (*begin)(void *context, const ks_event *event, uint64_t *note);
  // Just after the clock was read, and so inside the frame's time: for a few stores only.
  void (*began)(void *context, const ks_event *event, uint64_t *note);
  void (*end)(void *context, const ks_event *event, uint64_t *note);
  void (*extra_pop)(void *context, ks_thread *thread); // with no region open
  void (*instant)(void *context, const ks_event *event);
  void (*memory)(void *context, const ks_memory_event *event);
  // A section's starts and stops come as begins and ends, perhaps from different threads.
  void (*section)(void *context, const ks_event *event, uint64_t *note, bool is_created);
  void (*metadata)(void *context, const char *key, const char *value);
  void (*sample)(void *context, const ks_series *series, double value);
  // Work for a GPU: on the launching thread, and later on any, with the timer that it was added to.
  void (*launch)(void *context, ks_thread *thread, uint64_t correlation);
  void (*work)(void *context, const struct ks_device_work *work, const ks_timer *timer);
  void (*message)(void *context, ks_thread *thread, const ks_message *message);
  bool hears_mpi; // of the begins and ends of MPI calls, which no Kokkos tool expects
  // Selectors from this place in the chain on do not govern the listener. Zero: they all do.
  uint32_t place;
  // It has no `begin`, and in `began` and `end` neither allocates nor changes errno, so the hot
  // path may call those itself.
  bool is_light;
} ks_listener;

// Takes the call sites of a few frames and allocations, on the program's thread.
typedef struct {
  // Before the frame's clock is read. Sets the timer's next_sampled_call.
  void (*frame)(ks_timer *timer);
  // For an allocation that stands for `count` of them.
  void (*allocation)(const ks_site *site, uint64_t count, uint64_t bytes);
} ks_site_sampler;

// Decides which kernels are recorded and passed on.
typedef struct ks_selector {
  bool (*selects)(ks_name *name);
  uint32_t place;
  bool is_constant; // for a label, so that the hot path may remember the answer
} ks_selector;

enum { KS_MAX_LISTENERS = 32, KS_MAX_SELECTORS = 2 };
