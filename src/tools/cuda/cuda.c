#include "tools/cuda/cuda.h"

#include "base/alloc.h"
#include "base/ticker.h"
#include "record/frames.h"
#include "record/untied.h"
#include "tools/cuda/api.h"

#include <stdlib.h>
#include <unistd.h>

#define FLUSH_PERIOD 0.25
#define PATIENCE 2.0

static const ks_cupti_plugin *cupti;
static ks_cuda_client client;
static ks_ticker flusher;
static _Atomic bool is_running;
static _Thread_local bool calls_are_hidden;

// Unless it returns NULL, leave must follow.
static ks_thread *enter(void) {
  if (!KS_ACQUIRE(ks_recorder.active)) return NULL;
  ks_own_work++;
  ks_thread *thread = ks_this_thread ? ks_this_thread : ks_recorder_thread();
  if (thread)
    ks_untied_lock();
  else
    ks_own_work--;
  return thread;
}

static void leave(void) {
  ks_untied_unlock();
  ks_own_work--;
}

static void launch(uint32_t correlation, bool is_expected) {
  ks_thread *thread = enter();
  if (!thread) return;
  ks_device_launch(thread->top, correlation, is_expected);
  KS_NOTIFY(launch, thread, correlation);
  leave();
}

static uint64_t enter_call(const char *name) {
  ks_thread *thread = calls_are_hidden ? NULL : enter();
  if (!thread) return 0;
  uint64_t id = ks_frame_begin(thread, KS_API, name, 0);
  leave();
  return id;
}

static void leave_call(uint64_t id) {
  ks_thread *thread = id ? enter() : NULL;
  if (!thread) return;
  ks_frame_end(thread, id);
  leave();
}

static void work(const ks_device_work *done, const ks_kernel_shape *shape) {
  ks_own_work++;
  ks_timer *timer = ks_device_record(done);
  if (timer && timer->kind == KS_GPU_KERNEL && shape && client.wants_calls)
    ks_cuda_api_note_shape(timer, shape);
  ks_own_work--;
}

static void dropped(uint64_t count) { ks_recorder_warn_times("gpu-records-dropped", "", count); }

// So that a crash loses only the last moments.
static void flush_finished(void) { cupti->flush(false); }

// Exit handlers run in reverse, so this one runs before CUPTI's and CUDA's own, and before a
// handler from which the program finalizes Kokkos.
static void before_cuda_shuts_down(void) {
  if (getpid() != ks_recorder.header->pid) return;
  ks_cuda_flush();
  ks_cuda_stop();
}

static void start(void *for_timing) {
  client.launch = launch;
  client.launch_failed = ks_device_launch_failed;
  client.enter_call = enter_call;
  client.leave_call = leave_call;
  client.work = work;
  client.dropped = dropped;
  ks_error error;
  cupti = ks_plugin_open("cupti", sizeof *cupti, &error);
  if (cupti && cupti->start(&client, &error)) {
    is_running = true;
    atexit(before_cuda_shuts_down);
    if (!ks_ticker_start(&flusher, flush_finished, FLUSH_PERIOD, &error)) ks_say("%s", error.text);
  } else if (ks_is_first_rank()) {
    ks_say("CUPTI is not available (%s); %s", error.text,
           *(bool *)for_timing ? "timing with fences instead" : "cuda-api is off");
  }
}

bool ks_cuda_start(bool for_timing) {
  static bool has_tried;
  if (has_tried) return is_running;
  has_tried = true;
  ks_cuda_api_configure(&client);
  if (for_timing || client.wants_calls) ks_guarded(start, &for_timing);
  return is_running;
}

bool ks_cuda_is_running(void) { return is_running; }

void ks_cuda_flush(void) {
  if (!is_running) return;
  double deadline = ks_clock_seconds() + PATIENCE;
  for (cupti->flush(false); ks_device_unresolved() && ks_clock_seconds() < deadline;
       cupti->flush(false))
    usleep(2000);
  cupti->flush(true);
}

void ks_cuda_stop(void) {
  if (!atomic_exchange(&is_running, false)) return;
  ks_ticker_stop(&flusher);
  cupti->stop();
}

void ks_cuda_hide_calls(bool hide) { calls_are_hidden = hide; }
