#include "gpu/recent_kernels.h"

#include <pthread.h>
#include <stdlib.h>

enum { KEPT = 1 << 17 };

static _Atomic bool are_kept;
static _Atomic uint64_t horizon;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_kernel_run ring[KEPT];
static uint64_t added;

void ks_recent_kernels_keep(void) { KS_SET(are_kept, true); }
uint64_t ks_recent_kernels_horizon(void) { return KS_GET(horizon); }

void ks_recent_kernels_add(const ks_timer *timer, const ks_device_work *work) {
  if (!KS_GET(are_kept)) return;
  pthread_mutex_lock(&lock);
  ring[added++ % KEPT] = (ks_kernel_run){timer, work->start, work->end, work->device};
  KS_SET(horizon, KS_MAX(KS_GET(horizon), work->start));
  pthread_mutex_unlock(&lock);
}

static int by_start(const void *a, const void *b) {
  const ks_kernel_run *left = a, *right = b;
  return (left->start > right->start) - (left->start < right->start);
}

ks_kernel_run *ks_recent_kernels_in(uint64_t start, uint64_t end, size_t *count) {
  pthread_mutex_lock(&lock);
  size_t kept = KS_MIN(added, KEPT);
  ks_kernel_run *found = malloc((kept + 1) * sizeof *found);
  *count = 0;
  for (size_t i = 0; found && i < kept; i++)
    if (ring[i].start <= end && ring[i].end >= start) found[(*count)++] = ring[i];
  pthread_mutex_unlock(&lock);
  if (found) qsort(found, *count, sizeof *found, by_start);
  return found;
}
