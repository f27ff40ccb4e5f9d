#include "gpu/gpu.h"

#include "base/alloc.h"
#include "base/ticker.h"
#include "gpu/api.h"
#include "gpu/counters.h"
#include "gpu/details.h"
#include "gpu/failsafe.h"
#include "gpu/idle.h"
#include "gpu/launch_counters.h"
#include "gpu/migrations.h"
#include "record/frames.h"
#include "record/untied.h"
#include "toolkit/host.h"

#include <stdlib.h>
#include <unistd.h>

#define FLUSH_PERIOD 0.25
#define PATIENCE 2.0
#define PATIENCE_WHEN_IDLE 0.004

typedef struct {
  ks_backend backend;
  const char *plugin, *title;
  ks_gpu_trust trust;
} backend_row;

static const backend_row backends[] = {
#define KS_GPU_BACKEND(...) {__VA_ARGS__},
#define KS_GPU_EARLY_START(...)
#include "gpu/backends.def"
};

static const char *chosen_plugin = "";
static backend_row tried; // its title is NULL until then
static const ks_gpu_backend *plugin;
static ks_gpu_client client;
static ks_ticker flusher;
static _Atomic bool is_running;
static bool allows_estimates;

// Unless it returns NULL, leave must follow.
static ks_thread *enter(void) {
  if (!ks_recorder_is_active()) return NULL;
  ks_own_work++;
  ks_thread *thread = ks_this_thread ? ks_this_thread : ks_recorder_thread();
  if (thread)
    ks_untied_lock(thread);
  else
    ks_own_work--;
  return thread;
}

static void leave(void) {
  ks_untied_unlock(ks_this_thread);
  ks_own_work--;
}

static void launch(uint64_t correlation, bool is_expected) {
  ks_thread *thread = enter();
  if (!thread) return;
  ks_device_launch(thread->top, correlation, is_expected);
  ks_notify_launch(thread, correlation);
  leave();
}

static bool offer(const ks_gpu_operation *operation) {
  if (!allows_estimates) {
    launch(operation->correlation, operation->kind == KS_GPU_KERNEL);
    return true;
  }
  ks_thread *thread = enter();
  if (!thread) return true;
  bool is_timed = ks_device_offer(thread->top, operation);
  leave();
  return is_timed;
}

static void allocating(uint64_t correlation) {
  ks_thread *thread = enter();
  if (!thread) return;
  ks_device_allocating(thread->top, correlation);
  leave();
}

static uint64_t enter_call(const char *name) {
  ks_thread *thread = ks_host_is_fencing() ? NULL : enter();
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
  if (!ks_failsafe_accepts(done)) return;
  ks_own_work++;
  ks_timer *timer = ks_device_record_in_detail(done, shape, NULL);
  if (timer && timer->kind == KS_GPU_KERNEL && shape && client.wants_calls)
    ks_gpu_api_note_shape(timer, shape);
  ks_own_work--;
}

static void host_copy(const ks_device_work *done, const char *memory) {
  ks_own_work++;
  ks_device_record_in_detail(done, NULL, memory);
  ks_own_work--;
}

static void settle(bool is_last) {
  ks_own_work++;
  ks_device_settle(is_last);
  ks_migrations_settle(is_last);
  ks_counters_settle(is_last);
  ks_own_work--;
}

static void dropped(uint64_t count) {
  ks_recorder_warn_times(KS_WARN_GPU_RECORDS_DROPPED, "", count);
}

// So that a crash loses only the last moments.
static void flush_finished(void) {
  plugin->flush(false);
  settle(false);
}

// Exit handlers run in reverse, so this one runs before the vendor's own, and before a
// handler from which the program finalizes Kokkos.
static void before_runtime_shuts_down(void) {
  if (getpid() != ks_recorded()->pid) return;
  ks_gpu_flush();
  ks_gpu_stop();
}

static void offer_details(void) {
  client.offer = offer;
  client.allocating = allocating;
  client.returned = ks_device_returned;
  client.device = ks_details_note_device;
  client.host_copy = host_copy;
  client.expect_migrations = ks_migrations_expect;
  client.migration = ks_migrations_note;
  ks_counters_configure(&client);
}

static void start(void *for_timing) {
  uint64_t began = ks_clock_nanoseconds();
  offer_details();
  client.launch = launch;
  client.launch_failed = ks_device_launch_failed;
  client.enter_call = enter_call;
  client.leave_call = leave_call;
  client.work = work;
  client.dropped = dropped;
  client.failed = ks_failsafe_fail;
  ks_launch_counters_configure(&client);
  ks_failsafe_guard((ks_guarded_backend){tried.title, flush_finished, ks_gpu_stop, tried.trust});
  ks_error error;
  plugin = ks_plugin_open(tried.plugin, sizeof *plugin, &error);
  if (plugin && plugin->start(&client, &error)) {
    ks_idle_start(began);
    is_running = true;
    atexit(before_runtime_shuts_down);
    if (!ks_ticker_start(&flusher, flush_finished, FLUSH_PERIOD, &error)) ks_say("%s", error.text);
  } else if (ks_is_first_rank()) {
    ks_say("%s is not available (%s); %s", tried.title, error.text,
           *(bool *)for_timing ? "timing with fences instead" : "cuda-api is off");
  }
}

static backend_row row_for(ks_backend backend) {
  if (*chosen_plugin) return (backend_row){backend, chosen_plugin, chosen_plugin, KS_TRUSTED};
  for (size_t i = 0; i < KS_COUNT(backends); i++)
    if (backends[i].backend == backend) return backends[i];
  return (backend_row){0};
}

bool ks_gpu_start(ks_backend backend, bool for_timing) {
  if (!tried.title && (tried = row_for(backend)).title) {
    ks_gpu_api_configure(&client);
    if (for_timing || client.wants_calls) ks_guarded(start, &for_timing);
  }
  return is_running && tried.backend == backend;
}

void ks_gpu_configure(const ks_options *options) { chosen_plugin = options->gpu_plugin; }

void ks_gpu_allow_estimates(void) { allows_estimates = true; }

bool ks_gpu_is_running(void) { return is_running; }

// CUPTI now and then holds finished records back until it is forced, so an idle GPU ends the wait.
void ks_gpu_flush(void) {
  if (!is_running) return;
  double deadline = ks_clock_seconds() + PATIENCE;
  plugin->flush(false);
  if (ks_device_awaited() && plugin->await_work && KS_GET(ks_recorder_devices()->count) <= 1 &&
      plugin->await_work(PATIENCE))
    deadline = ks_clock_seconds() + PATIENCE_WHEN_IDLE;
  for (; ks_device_awaited() && ks_clock_seconds() < deadline; plugin->flush(false)) usleep(2000);
  plugin->flush(true);
  ks_device_give_up();
  settle(true);
}

void ks_gpu_stop(void) {
  if (!atomic_exchange(&is_running, false)) return;
  ks_ticker_stop(&flusher);
  ks_counters_stop();
  plugin->stop();
}
