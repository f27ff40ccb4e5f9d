#include "record/device.h"

#include "base/spinlock.h"
#include "record/busy.h"
#include "record/frames.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
  ks_timer *frame;
  uint32_t correlation;
  bool is_awaited;
  bool takes_kernels, takes_copies; // as its own time, and not as children
} launch;

// A ring in the order of ids: a launch appends, and work searches. One graph launch has much work,
// so an entry stays until the ring comes round.
static ks_spinlock launches_lock;
static launch launches[KS_REMEMBERED_LAUNCHES];
static uint64_t launch_count, likely_next;

static pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;
static ks_table children;
static ks_timer *root_of_unmatched;
static ks_busy *busy[KS_MOST_DEVICES];

static launch *launch_at(uint64_t position) { return &launches[position % KS_REMEMBERED_LAUNCHES]; }
static uint64_t oldest_position(void) {
  return launch_count - KS_MIN(launch_count, KS_REMEMBERED_LAUNCHES);
}
static bool is_before(uint32_t a, uint32_t b) { return (int32_t)(a - b) < 0; } // ids wrap round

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

void ks_device_launch(ks_timer *frame, uint32_t correlation, bool is_expected) {
  while (frame->is_transient) frame = frame->parent;
  launch added = launch_from(frame);
  added.correlation = correlation;
  added.is_awaited = is_expected;
  ks_spin_lock(&launches_lock);
  uint64_t position = launch_count++, oldest = oldest_position();
  // Another thread may have drawn its id later and got here first.
  for (; position > oldest && is_before(correlation, launch_at(position - 1)->correlation);
       position--)
    *launch_at(position) = *launch_at(position - 1);
  *launch_at(position) = added;
  KS_ADD(ks_recorder.header->device_launches, is_expected);
  ks_spin_unlock(&launches_lock);
}

static launch *find_launch(uint32_t correlation) {
  uint64_t low = oldest_position(), high = launch_count;
  if (likely_next >= low && likely_next < high &&
      launch_at(likely_next)->correlation == correlation)
    low = high = likely_next;
  while (low < high) {
    uint64_t middle = low + (high - low) / 2;
    if (is_before(launch_at(middle)->correlation, correlation))
      low = middle + 1;
    else
      high = middle;
  }
  if (low == launch_count || launch_at(low)->correlation != correlation) return NULL;
  likely_next = low + 1;
  return launch_at(low);
}

static launch resolve(uint32_t correlation) {
  ks_spin_lock(&launches_lock);
  launch *found = find_launch(correlation);
  launch origin = found ? *found : (launch){0};
  if (found) {
    KS_ADD(ks_recorder.header->device_resolved, found->is_awaited);
    found->is_awaited = false;
  }
  ks_spin_unlock(&launches_lock);
  return origin;
}

void ks_device_launch_failed(uint32_t correlation) {
  atomic_fetch_add(&ks_recorder.header->device_failures, 1);
  resolve(correlation);
}

uint64_t ks_device_unresolved(void) {
  uint64_t resolved = KS_GET(ks_recorder.header->device_resolved);
  return KS_GET(ks_recorder.header->device_launches) - resolved;
}

static void add_to_busy(const ks_device_work *work) {
  ks_busy **spans = &busy[work->device % KS_MOST_DEVICES];
  if (!*spans && (*spans = calloc(1, sizeof **spans))) KS_ADD(ks_recorder.header->devices, 1);
  if (*spans)
    KS_ADD(ks_recorder.header->device_busy_nanoseconds,
           ks_busy_add(*spans, (ks_span){work->start, work->end}));
}

static ks_timer *timer_for(launch origin, const ks_device_work *work) {
  ks_timer *frame = origin.frame;
  if (!frame) {
    ks_recorder_warn("gpu-records-unmatched", "");
    if (!root_of_unmatched) root_of_unmatched = ks_recorder_timer(NULL, KS_OTHER, "", NULL);
    if (!(frame = root_of_unmatched)) return NULL;
  }
  if (work->kind == KS_GPU_KERNEL ? origin.takes_kernels : origin.takes_copies) return frame;
  ks_timer *timer = ks_child_timer(&children, frame, work->kind, work->name, NULL);
  if (!timer) return frame;
  ks_timer_count(timer, 0);
  KS_ADD(timer->copied, work->bytes);
  return timer;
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
    if (duration > KS_GET(timer->device_longest)) KS_SET(timer->device_longest, duration);
  }
  pthread_mutex_unlock(&work_lock);
  if (timer) KS_NOTIFY(work, work, timer);
  return timer;
}
