#include "runtime/timing.h"

#include "base/library.h"
#include "gpu/failsafe.h"
#include "gpu/gpu.h"
#include "record/recorder.h"
#include "toolkit/host.h"

#include <pthread.h>

static ks_timing at_start, on_devices;
static _Atomic bool global_fences_off;

static _Atomic int host_kernels_running;
static _Thread_local int host_kernels_here;

// A fence waits for the lock that a running host kernel holds, and this event may come from that
// kernel's body, on any thread. From a fence's own event it would recurse.
static void fence_if_safe(ks_edge edge, const ks_event *event) {
  if (event->timer->kind == KS_FENCE || ks_kind_is(event->timer->kind, KS_IS_FOREIGN)) return;
  bool on_host = KS_GET(event->timer->on_host);
  if (on_host && edge == KS_BEFORE_END && host_kernels_here > 0) {
    host_kernels_here--;
    host_kernels_running--;
  }
  if (!host_kernels_running && !KS_GET(event->timer->parent->on_host))
    ks_failsafe_at(edge, event);
  else if (ks_is_kernel(event->timer->kind) && !on_host && edge == KS_BEFORE_END &&
           KS_GET(ks_recorded()->timing) == KS_TIMING_FENCE)
    ks_recorder_warn(KS_WARN_UNFENCED_KERNEL, event->timer->label);
  if (on_host && edge == KS_BEFORE_BEGIN) {
    host_kernels_here++;
    host_kernels_running++;
  }
}

static void use(ks_timing timing) {
  // Kokkos before 3.4 fences round every event by itself, and cannot be asked not to.
  if (!KS_GET(global_fences_off) && timing > KS_TIMING_DEVICE)
    timing = KS_TIMING_FENCE;
  else if (timing == KS_TIMING_FENCE)
    ks_recorder_set_barrier(fence_if_safe);
  ks_recorder_set_timing(timing);
}

void ks_timing_note_global_fences_off(void) {
  KS_SET(global_fences_off, true);
  if (ks_recorder_is_active()) use(at_start); // a source has started kscope before Kokkos
}

void ks_timing_start(ks_timing timing, bool needs_times) {
  if (timing == KS_TIMING_AUTO && ks_host_required_fences() == KS_FENCES_ALWAYS)
    timing = KS_TIMING_FENCE;
  use(at_start = timing > KS_TIMING_DEVICE ? timing : KS_TIMING_HOST);
  // Host time round an asynchronous kernel is the launch, and the report must say so.
  on_devices = timing == KS_TIMING_HOST ? KS_TIMING_LAUNCH : timing;
  if (timing == KS_TIMING_AUTO)
    on_devices = ks_host_required_fences() ? KS_TIMING_FENCE
                 : needs_times             ? KS_TIMING_DEVICE
                                           : KS_TIMING_LAUNCH;
}

static void note_backend(ks_backend backend) {
  if (!ks_recorder_add_backend(backend) || backend != KS_OPENMP) return;
  int (*most_threads)(void) = ks_program_symbol("omp_get_max_threads");
  if (most_threads) ks_recorder_set_workers((uint32_t)most_threads());
}

void ks_timing_note_device(ks_kind kind, uint32_t device) {
  if (!ks_kind_is(kind, KS_HAS_DEVICE)) return;
  ks_backend backend = ks_backend_of(device);
  if (ks_is_kernel(kind)) note_backend(backend);
  if (ks_backend_is_synchronous(backend)) return;

  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  bool has_records = ks_gpu_start(backend, on_devices == KS_TIMING_DEVICE);
  ks_timing needed = on_devices == KS_TIMING_DEVICE && !has_records ? KS_TIMING_FENCE : on_devices;
  if (needed > KS_GET(ks_recorded()->timing)) use(needed);
  if (needed == KS_TIMING_DEVICE && ks_failsafe_is_watching())
    ks_recorder_set_barrier(fence_if_safe);
  pthread_mutex_unlock(&lock);
}

void ks_timing_finish(void) {
  if (ks_gpu_is_running()) ks_host_fence(0);
}
