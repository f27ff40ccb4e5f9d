// Allocations and frees by the body of a host kernel. A device kernel runs no code of the program's
// on the host, so whatever is allocated during its launch is Kokkos's own.
#include "tools/check/checks.h"

#include "base/library.h"

#include <stdlib.h>

static int (*openmp_level)(void);
static _Atomic bool fences_take_locks;
// OpenMP's workers hear of no kernel, so they look here for the one that their team runs.
static _Atomic(const ks_timer *) team_kernel;

void ks_kernel_memory_start(void) { openmp_level = ks_program_symbol("omp_get_level"); }

void ks_kernel_memory_note_version(const char *version) {
  char *rest;
  long major = strtol(version, &rest, 10), minor = *rest ? strtol(rest + 1, NULL, 10) : 0;
  KS_SET(fences_take_locks, major > 4 || (major == 4 && minor >= 4));
}

static const ks_timer *running_host_kernel(const ks_thread *thread) {
  for (const ks_timer *timer = thread->top; timer; timer = ks_frame_around(timer))
    if (ks_is_kernel(timer->kind)) return KS_GET(timer->on_host) ? timer : NULL;
  // Any other thread of the program is free to allocate meanwhile.
  const ks_timer *kernel = KS_ACQUIRE(team_kernel);
  return kernel && openmp_level() > 0 ? kernel : NULL;
}

// Kokkos fences before it announces a free, and from 4.4 on it never gets past that fence.
static void check_fence(const ks_event *event) {
  if (!KS_GET(fences_take_locks) ||
      strcmp(event->timer->label, "HostSpace::impl_deallocate before free") != 0)
    return;
  const ks_timer *kernel = running_host_kernel(event->thread);
  if (kernel && ks_timer_backend(kernel) != KS_THREADS)
    ks_fault_report(
        (ks_fault){KS_WARN_CHECK_FREE_IN_KERNEL, "(not yet named by Kokkos)", kernel, 1});
}

void ks_kernel_memory_begin(const ks_event *event) {
  const ks_timer *timer = event->timer;
  if (timer->kind == KS_FENCE) check_fence(event);
  // Inside the program's own parallel region, a kernel gets no team.
  if (ks_is_kernel(timer->kind) && ks_timer_backend(timer) == KS_OPENMP && openmp_level &&
      openmp_level() == 0)
    KS_PUBLISH(team_kernel, timer);
}

void ks_kernel_memory_end(const ks_event *event) {
  const ks_timer *ended = event->timer;
  if (KS_GET(team_kernel) == ended) atomic_compare_exchange_strong(&team_kernel, &ended, NULL);
}

void ks_kernel_memory_check(const ks_memory_event *event) {
  const ks_timer *kernel = running_host_kernel(ks_this_thread);
  if (!kernel || !ks_is_programs_view(event->label)) return;
  ks_warning_id kind =
      event->is_release ? KS_WARN_CHECK_FREE_IN_KERNEL : KS_WARN_CHECK_ALLOCATION_IN_KERNEL;
  ks_fault_report((ks_fault){kind, event->label, kernel, 1});
}
