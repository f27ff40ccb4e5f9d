#include "gpu/correlation.h"

#include "catalog/gpu_words.h"
#include "gpu/busy.h"
#include "gpu/idle.h"
#include "gpu/launches.h"
#include "gpu/recent_kernels.h"
#include "record/frames.h"

#include <pthread.h>
#include <stdlib.h>

enum { OPEN_CALLS = 1 << 12, SETTLED_AT_ONCE = 32, RECORDS_BETWEEN_SETTLING = 256 };

static pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;
static ks_hash_table children;
static ks_timer *root_of_unmatched;
static ks_busy *busy[KS_MOST_DEVICES];

static ks_timer *outside_calls(ks_timer *frame) {
  while (frame->kind == KS_API || frame->kind == KS_FENCE) frame = frame->parent;
  return frame;
}

static bool is_device_frame(const ks_timer *frame) {
  return frame->kind == KS_COPY || (ks_is_kernel(frame->kind) && !KS_GET(frame->on_host));
}

// A Kokkos kernel on the GPU is its GPU kernel. The work of one that was filtered out stays with
// the frame around it. Any other work is a child of the frame that launched it.
static ks_launch launch_from(ks_timer *frame, uint64_t correlation) {
  while (frame->is_transient) frame = frame->parent;
  const ks_timer *outer = outside_calls(frame);
  ks_launch added = {.frame = frame, .correlation = correlation, .called = ks_clock_ticks()};
  added.from = is_device_frame(outer) && KS_GET(outer->start) ? KS_GET(outer->start) : added.called;
  if (outer->skipped_by) {
    added.frame = outer->parent;
    added.takes_kernels = added.takes_copies = true;
  } else {
    added.takes_kernels = ks_is_kernel(frame->kind) && !KS_GET(frame->on_host);
  }
  const ks_timer *level = added.frame;
  for (size_t i = 0; i < KS_LEVELS && level; i++, level = level->parent)
    added.calls[i] = (uint32_t)KS_GET(level->calls);
  return added;
}

void ks_device_launch(ks_timer *frame, uint64_t correlation, bool is_expected) {
  ks_launch added = launch_from(frame, correlation);
  added.is_unresolved = added.is_awaited = is_expected;
  ks_launches_add(&added);
}

bool ks_device_offer(ks_timer *frame, const ks_gpu_operation *operation) {
  ks_launch added = launch_from(frame, operation->correlation);
  added.site = frame->is_transient ? NULL : ks_burst_site_of(frame, operation);
  added.size = operation->size;
  added.is_copy = operation->kind == KS_GPU_COPY;
  added.is_estimated = !ks_burst_takes(added.site, operation->kind);
  added.is_unresolved = !added.is_copy;
  added.is_awaited = !added.is_copy && !added.is_estimated;
  ks_launches_add(&added);
  return !added.is_estimated;
}

void ks_device_allocating(ks_timer *frame, uint64_t correlation) {
  ks_launch added = launch_from(frame, correlation);
  added.is_allocation = added.has_no_work = true;
  ks_launches_add(&added);
}

void ks_device_returned(uint64_t correlation, bool has_failed) {
  uint64_t now = ks_clock_ticks();
  ks_launch *launch = ks_launches_hold(correlation);
  if (!launch) return;
  launch->until = now;
  if (has_failed) {
    launch->has_no_work = true;
    ks_launch_resolve(launch);
  }
  ks_launches_release();
}

void ks_device_launch_failed(uint64_t correlation) {
  atomic_fetch_add(&ks_recorder_devices()->failures, 1);
  ks_device_returned(correlation, true);
}

// Returns the part of the work during which its device had no other.
static uint64_t add_to_busy(const ks_device_work *work) {
  ks_busy **spans = &busy[work->device % KS_MOST_DEVICES];
  if (!*spans && (*spans = calloc(1, sizeof **spans))) KS_ADD(ks_recorder_devices()->count, 1);
  uint64_t growth = *spans ? ks_busy_add(*spans, (ks_span){work->start, work->end}) : 0;
  KS_ADD(ks_recorder_devices()->busy_nanoseconds, growth);
  return growth;
}

static ks_launch resolve(const ks_device_work *work, uint64_t busy_growth) {
  ks_launch *launch = ks_launches_hold(work->correlation);
  if (!launch) return (ks_launch){0};
  launch->start = launch->end ? KS_MIN(launch->start, work->start) : work->start;
  launch->end = KS_MAX(launch->end, work->end);
  launch->busy += busy_growth;
  launch->is_copy = work->kind == KS_GPU_COPY;
  launch->is_estimated = false; // another thread may have switched records on
  ks_launch_resolve(launch);
  ks_launch origin = *launch;
  ks_launches_release();
  return origin;
}

static ks_timer *timer_for(const ks_launch *origin, const ks_device_work *work) {
  ks_timer *frame = origin->frame;
  if (!frame) {
    ks_recorder_warn(KS_WARN_GPU_RECORDS_UNMATCHED, "");
    if (!root_of_unmatched) root_of_unmatched = ks_recorder_timer(NULL, KS_OTHER, "", NULL);
    if (!(frame = root_of_unmatched)) return NULL;
  }
  if (work->kind == KS_GPU_KERNEL ? origin->takes_kernels : origin->takes_copies) return frame;
  ks_timer *timer = ks_child_timer(&children, frame, work->kind, work->name, NULL, false);
  if (!timer) return frame;
  ks_timer_count(timer, 0);
  KS_ADD(timer->copied, work->bytes);
  return timer;
}

// A call's time on the GPU has grown from `earlier`, which is 0 for a new call.
static void count_call(ks_timer *timer, uint64_t earlier, uint64_t nanoseconds) {
  if (!KS_GET(timer->device_longest) && nanoseconds)
    KS_PUBLISH(timer->device_histogram, ks_histogram_create());
  if (nanoseconds > KS_GET(timer->device_longest)) KS_SET(timer->device_longest, nanoseconds);
  ks_histogram *histogram = KS_GET(timer->device_histogram);
  if (histogram && earlier) ks_histogram_add(histogram, earlier, (uint64_t)-1);
  if (histogram && nanoseconds) ks_histogram_add(histogram, nanoseconds, 1);
}

// One call may launch several operations, whose records can come between those of other calls.
static void add_to_calls(const ks_launch *origin, uint64_t nanoseconds) {
  static struct open_call {
    const ks_timer *timer;
    uint64_t nanoseconds;
    uint32_t call;
  } open_calls[OPEN_CALLS];
  ks_timer *timer = origin->frame;
  for (size_t i = 0; i < KS_LEVELS && timer && timer->parent; i++, timer = timer->parent) {
    struct open_call *sum =
        &open_calls[ks_hash_mix((uintptr_t)timer, origin->calls[i]) % OPEN_CALLS];
    if (sum->timer != timer || sum->call != origin->calls[i])
      *sum = (struct open_call){timer, 0, origin->calls[i]};
    count_call(timer, sum->nanoseconds, sum->nanoseconds + nanoseconds);
    sum->nanoseconds += nanoseconds;
  }
}

// Kokkos copies a header into each new allocation, outside any frame of its own.
static const char *cause_of(const ks_launch *launch, const ks_timer *outer) {
  static bool follows_allocation;
  bool is_header = follows_allocation && launch->is_copy && !is_device_frame(outer);
  follows_allocation = launch->is_allocation;
  if (launch->is_allocation || is_header) return KS_IDLE_ALLOCATION;
  bool is_copying = is_device_frame(outer) ? outer->kind == KS_COPY : launch->is_copy;
  return is_copying ? KS_IDLE_COPY : KS_IDLE_LAUNCH;
}

typedef struct {
  ks_moment now;
  double tick_length;
  bool is_last;
} settling;

static uint64_t time_of(const settling *s, uint64_t ticks) {
  return ticks ? ks_nanoseconds_at(ticks, &s->now, s->tick_length) : 0;
}

// False if the work has no record and cannot have ended yet.
static bool settle(const settling *s, const ks_launch *launch) {
  ks_gpu_call call = {.frame = outside_calls(launch->frame),
                      .from = time_of(s, launch->from),
                      .until = time_of(s, launch->until),
                      .start = launch->start,
                      .end = launch->end};
  uint64_t called = time_of(s, launch->called), earlier_end = ks_idle_accounted_until();
  if (launch->is_estimated && !launch->has_no_work) {
    ks_burst_sample expected = ks_burst_expected(launch->site);
    call.start =
        KS_MAX(called + (uint64_t)expected.latency, earlier_end + (uint64_t)expected.spacing);
    call.end = call.start + (uint64_t)expected.busy;
    if (call.end > s->now.nanoseconds && !s->is_last) return false;
    ks_burst_estimate(launch->site, launch->size);
    add_to_calls(launch, (uint64_t)expected.length);
  } else if (launch->site && launch->end) {
    ks_burst_learn(launch->site,
                   (ks_burst_sample){(double)(call.end - call.start), (double)launch->busy,
                                     (double)(int64_t)(call.start - called),
                                     (double)(int64_t)(call.start - earlier_end)});
  }
  call.cause = cause_of(launch, call.frame);
  ks_idle_add(&call);
  return true;
}

static void settle_all(bool is_last) {
  settling s = {.now = ks_clock_moment(), .is_last = is_last};
  s.tick_length = ks_clock_tick_length(ks_recorded()->origin, s.now);
  ks_launch next[SETTLED_AT_ONCE];
  for (size_t done = SETTLED_AT_ONCE; done == SETTLED_AT_ONCE;) {
    size_t count = ks_launches_to_settle(next, SETTLED_AT_ONCE, is_last), resolved = 0;
    for (done = 0; done < count && settle(&s, &next[done]); done++)
      resolved += next[done].is_estimated && next[done].is_unresolved;
    ks_launches_settled(done, resolved);
  }
  if (is_last) ks_idle_add(&(ks_gpu_call){.from = s.now.nanoseconds});
  ks_idle_place_samples();
  if (!is_last) ks_launches_prepare();
}

void ks_device_settle(bool is_last) {
  pthread_mutex_lock(&work_lock);
  settle_all(is_last);
  pthread_mutex_unlock(&work_lock);
}

static void add_work(ks_timer *timer, const ks_launch *origin, const ks_device_work *work,
                     const ks_kernel_shape *shape, const char *memory) {
  uint64_t duration = work->end - work->start;
  KS_ADD(timer->device_calls, 1);
  KS_ADD(timer->device_nanoseconds, duration);
  if (timer != origin->frame) count_call(timer, 0, duration);
  add_to_calls(origin, duration);
  ks_work_target target = ks_details_target(timer, work, shape, memory);
  ks_details_add(&target, 1, (double)duration * 1e-9, shape ? shape->blocks : (double)work->bytes);
  if (origin->site) ks_burst_note_target(origin->site, &target, origin->size);
  if (work->kind == KS_GPU_KERNEL) ks_recent_kernels_add(timer, work);
}

ks_timer *ks_device_record_in_detail(const ks_device_work *work, const ks_kernel_shape *shape,
                                     const char *memory) {
  static uint64_t records;
  if (!work->start || work->end < work->start) return NULL;
  pthread_mutex_lock(&work_lock);
  ks_launch origin = resolve(work, add_to_busy(work));
  ks_timer *timer = timer_for(&origin, work);
  if (timer) add_work(timer, &origin, work, shape, memory);
  if (++records % RECORDS_BETWEEN_SETTLING == 0) settle_all(false);
  pthread_mutex_unlock(&work_lock);
  if (timer) ks_notify_work(work, timer);
  return timer;
}
