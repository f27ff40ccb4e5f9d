#include "gpu/launch_counters.h"

#include "base/alloc.h"
#include "record/measures.h"

#include <stdio.h>

#define LAUNCHES "counted launches"

static const ks_gauge *launches;

static void *launching_frame(void) {
  ks_thread *thread = ks_recorder_is_active() ? ks_this_thread : NULL;
  if (!thread) return NULL;
  ks_timer *frame = thread->top;
  while (frame->is_transient || frame->kind == KS_API) frame = frame->parent;
  return frame->parent && !frame->skipped_by ? frame : NULL;
}

// Many counters are percentages, which mean nothing when added up, so the mean is what is shown.
static const void *new_counter(const char *name) {
  char mean[128];
  snprintf(mean, sizeof mean, "%s/launch", name);
  ks_own_work++;
  if (!launches) {
    ks_recorder_warn(KS_WARN_GPU_KERNELS_SERIALIZED, "");
    launches = ks_gauge_create("", LAUNCHES, "", KS_MERGE_SUM);
  }
  const ks_gauge *sum = ks_gauge_create("", name, "", KS_MERGE_SUM);
  ks_gauge_like(&(ks_gauge){
      .name = mean, .unit = "", .group = "GPU counters", .dividend = name, .divisor = LAUNCHES});
  ks_own_work--;
  return sum;
}

static void count(void *frame, const void *const *counters, const double *values, size_t number) {
  ks_own_work++;
  ks_gauge_record(launches, frame, 1);
  for (size_t i = 0; i < number; i++) ks_gauge_record(counters[i], frame, values[i]);
  ks_own_work--;
}

static void counters_failed(const char *reason) {
  static _Atomic bool is_told;
  if (!atomic_exchange(&is_told, true) && ks_is_first_rank())
    ks_say("there are no GPU counters (%s)", reason);
}

void ks_launch_counters_configure(ks_gpu_client *client) {
  client->launching_frame = launching_frame;
  client->new_counter = new_counter;
  client->count = count;
  client->counters_failed = counters_failed;
}
