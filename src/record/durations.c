#include "record/durations.h"

#include "record/recorder.h"

#include <errno.h>

// Most timers of a large program never reach these ticks, about 0.1 ms, and so take no memory.
enum { TICKS_WORTH_A_HISTOGRAM = 1 << 18, MOST_HISTOGRAMS = 8192 };

ks_histogram *ks_histogram_create(void) {
  static atomic_size_t count;
  int program_errno = errno;
  ks_histogram *histogram = count++ < MOST_HISTOGRAMS ? ks_recorder_take(sizeof *histogram) : NULL;
  errno = program_errno;
  return histogram;
}

// The calls before the last go in as if they were alike.
void ks_timer_start_histogram(ks_timer *timer, uint64_t last_call) {
  uint64_t earlier = KS_GET(timer->calls) - 1;
  timer->histogram_due = TICKS_WORTH_A_HISTOGRAM;
  if (earlier == 0 || KS_GET(timer->ticks) < timer->histogram_due) return;
  timer->histogram_due = UINT64_MAX;
  ks_histogram *histogram = timer->is_transient ? NULL : ks_histogram_create();
  if (!histogram) return;
  ks_histogram_add(histogram, (KS_GET(timer->ticks) - last_call) / earlier, earlier);
  ks_histogram_add(histogram, last_call, 1);
  KS_PUBLISH(timer->histogram, histogram);
}
