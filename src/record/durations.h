// How the durations of a timer's calls are distributed, in four bins to an octave.
#pragma once

#include "base/same_text.h"
#include "record/layout.h"

// Adds to two neighbouring values. Compilers move an atomic double through an integer register,
// which makes two KS_ADDs three times the instructions. Each half is stored whole.
KS_INLINE void ks_add_pair(_Atomic double *first, double amount, double next_amount) {
#if defined __x86_64__ && !defined KS_SANITIZED && !defined __SANITIZE_THREAD__
  typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));
  *(volatile pair *)first += (pair){amount, next_amount};
#else
  KS_ADD(first[0], amount);
  KS_ADD(first[1], next_amount);
#endif
}

// A double's exponent and first two bits are its bin, and all that lie outside share the last.
KS_INLINE void ks_histogram_add(ks_histogram *histogram, double duration, double calls) {
  const uint64_t bin_of_one = 1023 << 2;
  union {
    double value;
    uint64_t bits;
  } key = {duration + 1};
  size_t bin = KS_MIN((key.bits >> 50) - bin_of_one, KS_HISTOGRAM_BINS - 1);
  ks_add_pair(&histogram->bins[bin].sum, duration * calls, calls);
}

// NULL if too many timers have one.
ks_histogram *ks_histogram_create(void);
// For a timer whose ticks have reached `histogram_due`, the last call's among them.
KS_COLD void ks_timer_start_histogram(ks_timer *timer, uint64_t last_call);
