#include "gpu/correlation.h"

#include "base/spinlock.h"
#include "gpu/busy.h"
#include "record/frames.h"

#include <pthread.h>
#include <stdlib.h>

enum { LEVELS = 4, OPEN_CALLS = 1 << 12 };

typedef struct {
  ks_timer *frame;
  uint64_t correlation;
  uint32_t calls[LEVELS]; // which call it was, of the frame and of those around it
  bool is_unresolved, is_awaited;
  bool takes_kernels, takes_copies; // as its own time, and not as children
} launch;

// A ring in the order of ids: a launch appends, and work searches. One graph launch has much work,
// so an entry stays until the ring comes round.
static ks_spinlock launches_lock;
static launch launches[KS_REMEMBERED_LAUNCHES];
static uint64_t launch_count, likely_next;
static _Atomic uint64_t awaited;

static pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;
static ks_hash_table children;
static ks_timer *root_of_unmatched;
static ks_busy *busy[KS_MOST_DEVICES];

static launch *launch_at(uint64_t position) { return &launches[position % KS_REMEMBERED_LAUNCHES]; }
static uint64_t oldest_position(void) {
  return launch_count - KS_MIN(launch_count, KS_REMEMBERED_LAUNCHES);
}

// A Kokkos kernel on the GPU is its GPU kernel. The work of one that was filtered out stays with
// the frame around it. Any other work is a child of the frame that launched it.
static launch launch_from(ks_timer *frame) {
  ks_timer *outer = frame;
  while (outer->kind == KS_API || outer->kind == KS_FENCE) outer = outer->parent;
  if (outer->skipped_by)
    return (launch){.frame = outer->parent, .takes_kernels = true, .takes_copies = true};
  return (launch){.frame = frame,
                  .takes_kernels = ks_is_kernel(frame->kind) && !KS_GET(frame->on_host)};
}

void ks_device_launch(ks_timer *frame, uint64_t correlation, bool is_expected) {
  while (frame->is_transient) frame = frame->parent;
  launch added = launch_from(frame);
  added.correlation = correlation;
  added.is_unresolved = added.is_awaited = is_expected;
  const ks_timer *level = added.frame;
  for (size_t i = 0; i < LEVELS && level; i++, level = level->parent)
    added.calls[i] = (uint32_t)KS_GET(level->calls);
  ks_spin_lock(&launches_lock);
  uint64_t position = launch_count++, oldest = oldest_position();
  KS_ADD(awaited, (uint64_t)is_expected - launch_at(position)->is_awaited);
  // Another thread may have drawn its id later and got here first.
  for (; position > oldest && correlation < launch_at(position - 1)->correlation; position--)
    *launch_at(position) = *launch_at(position - 1);
  *launch_at(position) = added;
  KS_ADD(ks_recorder_devices()->launches, is_expected);
  ks_spin_unlock(&launches_lock);
}

static launch *find_launch(uint64_t correlation) {
  uint64_t low = oldest_position(), high = launch_count;
  if (likely_next >= low && likely_next < high &&
      launch_at(likely_next)->correlation == correlation)
    low = high = likely_next;
  while (low < high) {
    uint64_t middle = low + (high - low) / 2;
    if (launch_at(middle)->correlation < correlation)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == launch_count || launch_at(low)->correlation != correlation) return NULL;
  likely_next = low + 1;
  return launch_at(low);
}

static launch resolve(uint64_t correlation) {
  ks_spin_lock(&launches_lock);
  launch *found = find_launch(correlation);
  launch origin = found ? *found : (launch){0};
  if (found) {
    KS_ADD(ks_recorder_devices()->resolved, found->is_unresolved);
    KS_ADD(awaited, -(uint64_t)found->is_awaited);
    found->is_unresolved = found->is_awaited = false;
  }
  ks_spin_unlock(&launches_lock);
  return origin;
}

void ks_device_launch_failed(uint64_t correlation) {
  atomic_fetch_add(&ks_recorder_devices()->failures, 1);
  resolve(correlation);
}

uint64_t ks_device_awaited(void) { return KS_GET(awaited); }

void ks_device_give_up(void) {
  ks_spin_lock(&launches_lock);
  for (uint64_t position = launch_count; KS_GET(awaited) && position-- > oldest_position();) {
    KS_ADD(awaited, -(uint64_t)launch_at(position)->is_awaited);
    launch_at(position)->is_awaited = false;
  }
  ks_spin_unlock(&launches_lock);
}

static void add_to_busy(const ks_device_work *work) {
  ks_busy **spans = &busy[work->device % KS_MOST_DEVICES];
  if (!*spans && (*spans = calloc(1, sizeof **spans))) KS_ADD(ks_recorder_devices()->count, 1);
  if (*spans)
    KS_ADD(ks_recorder_devices()->busy_nanoseconds,
           ks_busy_add(*spans, (ks_span){work->start, work->end}));
}

static ks_timer *timer_for(launch origin, const ks_device_work *work) {
  ks_timer *frame = origin.frame;
  if (!frame) {
    ks_recorder_warn(KS_WARN_GPU_RECORDS_UNMATCHED, "");
    if (!root_of_unmatched) root_of_unmatched = ks_recorder_timer(NULL, KS_OTHER, "", NULL);
    if (!(frame = root_of_unmatched)) return NULL;
  }
  if (work->kind == KS_GPU_KERNEL ? origin.takes_kernels : origin.takes_copies) return frame;
  ks_timer *timer = ks_child_timer(&children, frame, work->kind, work->name, NULL, false);
  if (!timer) return frame;
  ks_timer_count(timer, 0);
  KS_ADD(timer->copied, work->bytes);
  return timer;
}

static void raise_longest(ks_timer *timer, uint64_t nanoseconds) {
  if (nanoseconds > KS_GET(timer->device_longest)) KS_SET(timer->device_longest, nanoseconds);
}

// One call may launch several operations, whose records can come between those of other calls.
static void add_to_calls(const launch *origin, uint64_t nanoseconds) {
  static struct open_call {
    const ks_timer *timer;
    uint64_t nanoseconds;
    uint32_t call;
  } open_calls[OPEN_CALLS];
  ks_timer *timer = origin->frame;
  for (size_t i = 0; i < LEVELS && timer && timer->parent; i++, timer = timer->parent) {
    struct open_call *sum =
        &open_calls[ks_hash_mix((uintptr_t)timer, origin->calls[i]) % OPEN_CALLS];
    if (sum->timer != timer || sum->call != origin->calls[i])
      *sum = (struct open_call){timer, 0, origin->calls[i]};
    raise_longest(timer, sum->nanoseconds += nanoseconds);
  }
}

ks_timer *ks_device_record(const ks_device_work *work) {
  if (!work->start || work->end < work->start) return NULL;
  launch origin = resolve(work->correlation);
  pthread_mutex_lock(&work_lock);
  add_to_busy(work);
  ks_timer *timer = timer_for(origin, work);
  if (timer) {
    uint64_t duration = work->end - work->start;
    KS_ADD(timer->device_calls, 1);
    KS_ADD(timer->device_nanoseconds, duration);
    if (timer != origin.frame) raise_longest(timer, duration);
    add_to_calls(&origin, duration);
  }
  pthread_mutex_unlock(&work_lock);
  if (timer) ks_notify_work(work, timer);
  return timer;
}
