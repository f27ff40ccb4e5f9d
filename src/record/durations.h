// How the durations of a timer's calls are distributed, in four bins to an octave.
#pragma once

#include "record/layout.h"

// The octave and the next two bits. The last bin takes all that is longer.
KS_INLINE ks_histogram_bin *ks_bin_of(ks_histogram *histogram, uint64_t duration) {
  unsigned shift = (63 ^ (unsigned)__builtin_clzll(duration | 4)) - 2;
  size_t bin = 4 * (size_t)shift + (duration >> shift);
  return KS_LIKELY(bin < KS_HISTOGRAM_BINS) ? &histogram->bins[bin]
                                            : &histogram->bins[KS_HISTOGRAM_BINS - 1];
}

// Unsigned sums wrap, so -1 calls take one back.
KS_INLINE void ks_histogram_add(ks_histogram *histogram, uint64_t duration, uint64_t calls) {
  ks_histogram_bin *bin = ks_bin_of(histogram, duration);
  KS_ADD(bin->sum, duration * calls);
  KS_ADD(bin->calls, calls);
}

// NULL if too many timers have one.
ks_histogram *ks_histogram_create(void);
// For a timer whose ticks have reached `histogram_due`, the last call's among them.
KS_COLD void ks_timer_start_histogram(ks_timer *timer, uint64_t last_call);
