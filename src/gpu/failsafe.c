// Only a fence tells a late record from a lost one. So a kernel that ends while there is doubt is
// fenced, and the records of all launches until then must arrive soon after.
#include "gpu/failsafe.h"

#include "toolkit/host.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define NANOSECONDS 1000000000u
#define PATIENCE 1.0
// Above the ids of any back end.
#define FIRST_FENCED_ID ((uint64_t)1 << 62)

enum {
  MOST_SILENT_KERNELS = 32, // one with an empty range launches nothing
  LAUNCHES_PER_LOSS = 100,  // rarer losses are only counted, as unresolved
  BACK_OFF = 4
};

static ks_guarded_backend guarded;
static uint64_t guarded_since;
static _Atomic bool has_failed, has_earlier_records;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  bool is_in_doubt, awaits_verdict;
  uint64_t launches, kernels; // at the last look, and since then
  uint64_t due;               // the launches before the fence
  double next_look, period;   // the first is zero until a launch has been seen
} watch = {.is_in_doubt = true, .period = 1};

void ks_failsafe_guard(ks_guarded_backend backend) {
  guarded_since = ks_clock_nanoseconds();
  guarded = backend;
}

bool ks_failsafe_is_watching(void) { return guarded.trust != KS_TRUSTED; }

void ks_failsafe_fail(const char *reason) {
  if (atomic_exchange(&has_failed, true)) return;
  ks_own_work++;
  ks_recorder_warn(KS_WARN_GPU_TIMING_FAILED, reason);
  ks_own_work--;
  if (ks_is_first_rank())
    ks_say("%s has failed (%s); timing with fences from here on", guarded.title, reason);
}

bool ks_failsafe_accepts(const ks_device_work *work) {
  return guarded.trust == KS_TRUSTED ||
         (work->start < work->end && work->end < ks_clock_nanoseconds() + NANOSECONDS &&
          work->start + NANOSECONDS > guarded_since);
}

static uint64_t launches(void) { return KS_GET(ks_recorder_devices()->launches); }
static uint64_t resolved(void) { return KS_GET(ks_recorder_devices()->resolved); }

static bool lacks_records_of(uint64_t count) {
  return resolved() + count / LAUNCHES_PER_LOSS < count;
}

static bool has_seen_no_launch(void) {
  return launches() == watch.launches && watch.kernels >= MOST_SILENT_KERNELS;
}

static void clear_doubt(void) {
  watch.is_in_doubt = false;
  watch.launches = launches();
  watch.kernels = 0;
  watch.next_look = ks_clock_seconds() + watch.period;
}

static void give_verdict(void) {
  watch.awaits_verdict = false;
  double deadline = ks_clock_seconds() + PATIENCE;
  for (guarded.poll(); lacks_records_of(watch.due) && !has_failed && ks_clock_seconds() < deadline;
       guarded.poll())
    usleep(1000);
  if (lacks_records_of(watch.due)) {
    ks_failsafe_fail("finished kernels have no usable records");
  } else if (has_seen_no_launch()) {
    ks_failsafe_fail("it sees no launch of Kokkos's kernels");
  } else if (launches() > watch.launches) {
    if (watch.next_look > 0) watch.period *= BACK_OFF; // the GPU's queue is merely long
    clear_doubt();
  }
}

// True if the kernel is to be fenced.
static bool end_kernel(void) {
  watch.kernels++;
  if (guarded.trust == KS_WATCHED && watch.next_look == 0 && launches()) clear_doubt();
  if (!watch.is_in_doubt && ks_clock_seconds() > watch.next_look) {
    watch.is_in_doubt = lacks_records_of(watch.launches) || has_seen_no_launch();
    if (!watch.is_in_doubt) clear_doubt();
  }
  watch.due = launches();
  return watch.is_in_doubt;
}

static void change_to_fences(uint32_t device) {
  if (KS_GET(ks_recorded()->timing) != KS_TIMING_DEVICE) return;
  ks_host_fence(device);
  guarded.poll();
  guarded.stop();
  has_earlier_records = KS_GET(ks_recorder_devices()->busy_nanoseconds) > 0;
  ks_recorder_set_timing(KS_TIMING_FENCE);
}

static bool is_device_kernel(const ks_timer *timer) {
  return ks_is_kernel(timer->kind) && !KS_GET(timer->on_host);
}

// The verdict comes at a begin, so that its wait is in no kernel's time.
static void watch_edge(ks_edge edge, const ks_event *event) {
  if (edge == KS_BEFORE_END && !is_device_kernel(event->timer)) return;
  pthread_mutex_lock(&lock);
  if (edge == KS_BEFORE_BEGIN) {
    if (watch.awaits_verdict) give_verdict();
    if (!resolved()) guarded.poll(); // so that an error shows at once
    if (has_failed) change_to_fences(event->device);
  } else if (end_kernel() || has_failed) {
    ks_host_fence(event->device);
    watch.awaits_verdict = true;
  }
  pthread_mutex_unlock(&lock);
}

// A label with any device time is ranked by that, so fenced calls must go on adding to it.
static void add_fenced_time(ks_edge edge, ks_timer *timer) {
  static _Atomic uint64_t next_id = FIRST_FENCED_ID;
  static _Thread_local const ks_timer *innermost;
  static _Thread_local uint64_t start;
  bool is_copy = timer->kind == KS_COPY && KS_GET(timer->device_longest);
  if (edge == KS_BEFORE_END && timer == innermost && (is_copy || is_device_kernel(timer))) {
    ks_device_work work = {.correlation = next_id++,
                           .kind = is_copy ? KS_GPU_COPY : KS_GPU_KERNEL,
                           .name = "Fenced",
                           .start = start,
                           .end = ks_clock_nanoseconds()};
    ks_device_launch(timer, work.correlation, false);
    ks_device_record(&work);
  }
  innermost = edge == KS_BEFORE_BEGIN ? timer : NULL;
  start = ks_clock_nanoseconds();
}

void ks_failsafe_at(ks_edge edge, const ks_event *event) {
  int program_errno = errno;
  if (KS_GET(ks_recorded()->timing) == KS_TIMING_DEVICE) watch_edge(edge, event);
  if (KS_GET(ks_recorded()->timing) != KS_TIMING_DEVICE) {
    ks_host_fence(event->device);
    if (has_earlier_records) add_fenced_time(edge, event->timer);
  }
  errno = program_errno;
}
