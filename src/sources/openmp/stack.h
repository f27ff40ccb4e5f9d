// The constructs that each thread is in. OMPT's events do not always pair up, and this stack turns
// them into frames that do.
#pragma once
#include "base/spinlock.h"
#include "record/recorder.h"
#include "sources/openmp/constructs.h"

// A construct at one address, as one thread knows it.
typedef struct {
  ks_omp_construct construct;
  const void *address;
  const char *label;
  ks_timer *open; // if the construct folds
} ks_omp_site;

// Entries are reused and never freed, so another thread may keep a pointer to one.
typedef struct ks_omp_entry {
  struct ks_omp_entry *below, *above;
  ks_omp_family family;
  ks_omp_site *site;
  ks_timer *timer; // NULL if it has no frame of its own
  const ks_omp_task *task, *interrupted_task;
  bool program_invokes;
  ks_timer *proxy; // of a worker's implicit task
  // Of a parallel region, by thread number.
  _Atomic(struct ks_omp_stack *) *workers;
  unsigned worker_count, worker_room;
} ks_omp_entry;

typedef struct ks_omp_stack {
  ks_thread *thread;
  ks_omp_entry *top, bottom;
  ks_hash_table sites;
  unsigned lost; // regions and implicit tasks that began when there was no memory for an entry
  // While the thread is a worker whose clocks this team's primary thread may stop.
  _Atomic(const ks_omp_entry *) team;
  ks_spinlock lock;
  struct ks_omp_stack *next;
} ks_omp_stack;

extern KS_FAST_THREAD_LOCAL ks_omp_stack *ks_omp_own_stack; // NULL until the thread's first begin

// These three return NULL when out of memory.
ks_omp_stack *ks_omp_stack_of(ks_thread *thread);
// A construct with no address in the program borrows that of the construct round it.
ks_omp_site *ks_omp_site_at(ks_omp_stack *stack, ks_omp_construct construct, const void *address);
ks_omp_entry *ks_omp_push(ks_omp_stack *stack, ks_omp_construct construct, const void *address);

void ks_omp_open_frame(ks_omp_stack *stack, ks_omp_entry *entry);
// Pops the entry and whatever is above it.
void ks_omp_pop(ks_omp_stack *stack, const ks_omp_entry *entry);
// The innermost entry of the family and task within the current implicit task, or NULL.
ks_omp_entry *ks_omp_find(ks_omp_stack *stack, ks_omp_family family, const ks_omp_task *task);
