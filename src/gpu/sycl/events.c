#include "gpu/sycl/events.h"

#include "base/spinlock.h"
#include "gpu/sycl/ur.h"

#include <pthread.h>
#include <stdlib.h>

// Each holds an event of the driver's.
enum { MOST_WAITING = 1 << 17, LAUNCHES_BETWEEN_LOOKS = 16 };
enum { LEAST_DRIFT = 20000, LEAST_JUMP = 100000000, COMPARISON_PERIOD = 200000000 }; // nanoseconds

static _Atomic size_t waiting;
static ks_spinlock arrivals_lock;
static ks_ur_launch *arrivals, **end_of_arrivals = &arrivals;

static pthread_mutex_t collecting = PTHREAD_MUTEX_INITIALIZER;
static ks_ur_launch *unfinished, **end_of_unfinished = &unfinished;
static uint64_t collection;
static bool is_closed, has_given_times;

ks_ur_launch *ks_ur_launch_create(void) {
  ks_ur_launch *launch = KS_GET(waiting) < MOST_WAITING ? calloc(1, sizeof *launch) : NULL;
  if (launch) waiting++;
  return launch;
}

void ks_ur_launch_await(ks_ur_launch *launch) {
  ks_spin_lock(&arrivals_lock);
  *end_of_arrivals = launch;
  end_of_arrivals = &launch->next;
  ks_spin_unlock(&arrivals_lock);
}

void ks_ur_launch_discard(ks_ur_launch *launch) {
  if (launch->event) ks_ur.urEventRelease(launch->event);
  free(launch);
  waiting--;
}

static void take_arrivals(void) {
  ks_spin_lock(&arrivals_lock);
  *end_of_unfinished = arrivals;
  if (arrivals) end_of_unfinished = end_of_arrivals;
  arrivals = NULL;
  end_of_arrivals = &arrivals;
  ks_spin_unlock(&arrivals_lock);
}

// The highest of a few tries is the one that was interrupted least. A small change is ignored,
// since it would only make neighbours in a queue overlap.
static void compare_clocks(ks_ur_device *device) {
  device->compared_at = ks_clock_nanoseconds();
  uint64_t best = 0;
  for (int try = 0; try < 3; try++) {
    uint64_t ours = ks_clock_nanoseconds(), theirs, unused;
    if (ks_ur.urDeviceGetGlobalTimestamps(device->handle, &theirs, &unused)) return;
    if (!try || (int64_t)(ours - theirs - best) > 0) best = ours - theirs;
  }
  if (llabs((int64_t)(best - device->offset)) > LEAST_DRIFT) device->offset = best;
}

// A device may not tell its clock, and Level Zero's events have fewer bits than that clock. Work
// lies between its launch and now, so where it seems not to, the offset is corrected.
static void put_on_our_clock(ks_ur_launch *launch, uint64_t start, uint64_t length) {
  ks_ur_queue *queue = launch->queue;
  uint64_t now = ks_clock_nanoseconds();
  if (now - queue->device->compared_at > COMPARISON_PERIOD) compare_clocks(queue->device);
  start += queue->device->offset + queue->device->correction;
  uint64_t latest = now - length, possible = KS_MAX(start, launch->submitted);
  if ((int64_t)(start - latest) > LEAST_JUMP || (int64_t)(launch->submitted - start) > LEAST_JUMP)
    possible = KS_MAX(launch->submitted, queue->last_end);
  possible = KS_MIN(possible, latest);
  queue->device->correction += possible - start;
  launch->work.start = possible;
  launch->work.end = queue->last_end = possible + length;
}

static bool read_time(void *event, int which, uint64_t *time) {
  return !ks_ur.urEventGetProfilingInfo(event, which, sizeof *time, time, NULL);
}

// False while the work is unfinished.
static bool report(const ks_gpu_client *client, ks_ur_launch *launch) {
  uint32_t status;
  uint64_t start, end;
  if (ks_ur.urEventGetInfo(launch->event, KS_UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof status,
                           &status, NULL)) {
    client->failed("urEventGetInfo gives an error");
  } else if (status > KS_UR_EVENT_STATUS_QUEUED) {
    client->launch_failed(launch->work.correlation);
  } else if (status != KS_UR_EVENT_STATUS_COMPLETE) {
    return false;
  } else if (!read_time(launch->event, KS_UR_PROFILING_INFO_COMMAND_START, &start) ||
             !read_time(launch->event, KS_UR_PROFILING_INFO_COMMAND_END, &end)) {
    client->failed("a queue gives no times, as one made from a native handle may not");
  } else if (end > start) {
    put_on_our_clock(launch, start, end - start);
    client->work(&launch->work, launch->work.kind == KS_GPU_KERNEL ? &launch->shape : NULL);
    has_given_times = true;
  } else if (!has_given_times && launch->work.kind == KS_GPU_KERNEL) {
    client->failed("the device's times are zero");
  }
  return true;
}

typedef enum { TO_FIRST_UNFINISHED, TO_FIRST_OF_EACH_QUEUE, ALL } extent;

// Gives the lock back.
static void collect(const ks_gpu_client *client, extent wanted) {
  ks_ur_own_calls++;
  collection++;
  if (!is_closed) take_arrivals();
  ks_ur_launch **link = &unfinished;
  for (ks_ur_launch *launch; (launch = *link);) {
    if ((wanted == ALL || launch->queue->busy_in != collection) && report(client, launch)) {
      *link = launch->next;
      ks_ur_launch_discard(launch);
    } else if (wanted == TO_FIRST_UNFINISHED) {
      break;
    } else {
      launch->queue->busy_in = collection;
      link = &launch->next;
    }
  }
  if (!*link) end_of_unfinished = link;
  ks_ur_own_calls--;
  pthread_mutex_unlock(&collecting);
}

void ks_ur_collect(const ks_gpu_client *client, bool force) {
  pthread_mutex_lock(&collecting);
  collect(client, force ? ALL : TO_FIRST_OF_EACH_QUEUE);
}

void ks_ur_keep_up(const ks_gpu_client *client) {
  static _Thread_local unsigned launches;
  if (++launches % LAUNCHES_BETWEEN_LOOKS == 0 && pthread_mutex_trylock(&collecting) == 0)
    collect(client, TO_FIRST_UNFINISHED);
}

void ks_ur_close(bool releases_events) {
  pthread_mutex_lock(&collecting);
  ks_ur_own_calls++;
  is_closed = true;
  take_arrivals();
  for (ks_ur_launch *launch; (launch = unfinished);) {
    unfinished = launch->next;
    if (!releases_events) launch->event = NULL;
    ks_ur_launch_discard(launch);
  }
  end_of_unfinished = &unfinished;
  ks_ur_own_calls--;
  pthread_mutex_unlock(&collecting);
}
