#include "sources/heap/tracker.h"

#include "base/alloc.h"
#include "base/spinlock.h"
#include "sources/heap/blocks.h"
#include "sources/heap/tallies.h"

#include <errno.h>
#include <pthread.h>

enum { LANES = 256 };

// Threads take the lanes in turn, so that they seldom share one and leave nothing behind.
typedef struct {
  _Alignas(64) ks_spinlock lock;
  ks_hash_table stacks;
  ks_heap_tallies tallies;
} lane;

static lane lanes[LANES];
static ks_heap_unwinder *unwinder;
static _Atomic bool is_on;
static bool was_forked;
static _Atomic uint32_t thread_count;
static _Atomic uint64_t blocks_dropped;
static KS_FAST_THREAD_LOCAL uint32_t thread_number;  // from 1
static KS_FAST_THREAD_LOCAL volatile bool is_inside; // the tracker allocates too

// A thread that the child does not have may hold any of the locks.
static void go_quiet_in_child(void) {
  KS_SET(is_on, false);
  was_forked = true;
}

void ks_heap_tracker_start(ks_heap_unwinder *unwind) {
  unwinder = unwind;
  thread_number = ++thread_count;
  KS_PUBLISH(is_on, pthread_atfork(NULL, NULL, go_quiet_in_child) == 0);
}

bool ks_heap_tracker_was_forked(void) { return was_forked; }
bool ks_heap_tracker_stop(void) { return atomic_exchange(&is_on, false) && !is_inside; }

KS_INLINE bool enter(void) {
  if (is_inside || !KS_ACQUIRE(is_on)) return false;
  if (!thread_number) thread_number = ++thread_count;
  is_inside = true;
  return true;
}

KS_INLINE void leave(void) { is_inside = false; }
KS_INLINE lane *own_lane(void) { return &lanes[thread_number % LANES]; }

// The innermost frame that the profile will show.
KS_INLINE ks_timer *current_timer(void) {
  ks_timer *timer = ks_this_thread ? ks_this_thread->top : NULL;
  while (timer && (timer->is_transient || timer->skipped_by)) timer = timer->parent;
  return timer && timer->parent ? timer : NULL;
}

// The lane is let go meanwhile, since the unwinder may wait for the dynamic loader.
static KS_NOINLINE const ks_heap_stack *learn_stack(lane *locked, const ks_timer *timer,
                                                    ks_heap_call call) {
  if (ks_heap_stacks_are_full()) return NULL;
  int program_errno = errno;
  ks_heap_frame frames[KS_HEAP_STACK_DEPTH];
  ks_spin_unlock(&locked->lock);
  size_t count = unwinder(call, frames);
  ks_spin_lock(&locked->lock);
  const ks_heap_stack *stack = ks_heap_stack_add(&locked->stacks, timer, call, frames, count);
  errno = program_errno;
  return stack;
}

void ks_heap_allocated(const void *address, size_t size, ks_heap_call call) {
  if (ks_own_work || !enter()) return;
  ks_timer *timer = current_timer();
  lane *own = own_lane();
  ks_spin_lock(&own->lock);
  const ks_heap_stack *stack = ks_heap_stack_recognise(&own->stacks, timer, call);
  if (!stack) stack = learn_stack(own, timer, call);
  ks_heap_tallies_count(&own->tallies, timer, KS_HEAP_ALLOCATION, size);
  ks_spin_unlock(&own->lock);
  if (!ks_heap_blocks_add(&(ks_heap_block){address, size, stack, thread_number - 1}))
    blocks_dropped++;
  leave();
}

KS_INLINE void count_free(size_t size) {
  lane *own = own_lane();
  ks_spin_lock(&own->lock);
  ks_heap_tallies_count(&own->tallies, current_timer(), KS_HEAP_FREE, size);
  ks_spin_unlock(&own->lock);
}

// During kscope's own work too, where the C library may free a block that it made for the program.
void ks_heap_freeing(const void *address) {
  if (!enter()) return;
  ks_heap_block block;
  if (ks_heap_blocks_remove(address, &block)) count_free(block.size);
  leave();
}

// The old block is removed first, since another thread may get its address at once.
void *ks_heap_reallocate(void *(*next)(void *, size_t), void *address, size_t size,
                         ks_heap_call call) {
  if (!enter()) return next(address, size);
  ks_heap_block old;
  bool is_known = address && ks_heap_blocks_remove(address, &old);
  void *moved = next(address, size);
  bool has_failed = !moved && size > 0;
  if (is_known && has_failed) ks_heap_blocks_add(&old);
  if (is_known && !has_failed) count_free(old.size);
  leave();
  if (moved) ks_heap_allocated(moved, size, call);
  return moved;
}

// Takes no thread number, since kscope's own thread calls it too.
void ks_heap_tracker_flush(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  if (is_inside || !KS_ACQUIRE(is_on)) return;
  is_inside = true;
  pthread_mutex_lock(&lock);
  ks_heap_samples total = {0};
  for (lane *each = lanes; each < lanes + LANES; each++) {
    ks_spin_lock(&each->lock);
    ks_heap_samples_add(&total, &each->tallies.samples);
    ks_spin_unlock(&each->lock);
  }
  ks_heap_measures_update(&total);
  uint64_t dropped = atomic_exchange(&blocks_dropped, 0);
  if (dropped) ks_recorder_warn_times(KS_WARN_DROPPED_EVENTS, "heap blocks", dropped);
  pthread_mutex_unlock(&lock);
  leave();
}
