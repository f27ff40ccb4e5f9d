#include "sources/stacks/pace.h"

#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined")))

enum { ROUNDS = 192, TRIES = 3 };

static _Atomic uint64_t serial_sum, wide_sum, count;

// Each multiplication waits for the last, so a second thread on the core hardly matters.
UNINSTRUMENTED static uint64_t time_serial_loop(void) {
  uint64_t start = ks_clock_ticks(), value = start;
  for (int i = 0; i < ROUNDS; i++) {
    value *= value;
    value *= value;
    __asm__ volatile("" : "+r"(value));
  }
  return ks_clock_ticks() - start;
}

// Independent additions fill the core, so a second thread on it takes up to half.
UNINSTRUMENTED static uint64_t time_wide_loop(void) {
  uint64_t start = ks_clock_ticks(), a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0;
  for (uint64_t i = 0; i < 2 * (uint64_t)ROUNDS; i++) {
    a += i, b += i, c += i, d += i, e += i, f += i, g += i, h += i;
    __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h));
  }
  return ks_clock_ticks() - start;
}

// The first try finds cold caches, and an interrupt may hit another, so the quickest counts.
void ks_pace_measure(void) {
  uint64_t serial_ticks = UINT64_MAX, wide_ticks = UINT64_MAX;
  for (int i = 0; i < TRIES; i++) {
    uint64_t serial_now = time_serial_loop(), wide_now = time_wide_loop();
    serial_ticks = KS_MIN(serial_ticks, serial_now);
    wide_ticks = KS_MIN(wide_ticks, wide_now);
  }
  KS_ADD(serial_sum, serial_ticks);
  KS_ADD(wide_sum, wide_ticks);
  KS_ADD(count, 1);
}

void ks_pace_tell(ks_ranks_cell *account) {
  KS_SET(account->paces, (double)KS_GET(count));
  KS_SET(account->serial_pace, (double)KS_GET(serial_sum));
  KS_SET(account->wide_pace, (double)KS_GET(wide_sum));
}
