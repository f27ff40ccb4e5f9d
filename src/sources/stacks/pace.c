#include "sources/stacks/pace.h"

enum { MULTIPLICATIONS = 1024, INTERRUPTED = 2 };

static _Atomic uint64_t ticks, count, shortest = UINT64_MAX;

// Each multiplication waits for the last, so caches and a second thread on the core hardly matter.
__attribute__((no_sanitize("address", "thread", "undefined"))) static uint64_t time_loop(void) {
  uint64_t start = ks_clock_ticks(), value = start;
  for (int i = 0; i < MULTIPLICATIONS; i += 2) {
    value *= value;
    value *= value;
    __asm__ volatile("" : "+r"(value));
  }
  return ks_clock_ticks() - start;
}

void ks_pace_measure(void) {
  uint64_t taken = time_loop();
  if (taken < KS_GET(shortest)) KS_SET(shortest, taken);
  if (taken / INTERRUPTED > KS_GET(shortest)) return;
  KS_ADD(ticks, taken);
  KS_ADD(count, 1);
}

void ks_pace_tell(ks_ranks_cell *account) {
  KS_SET(account->pace_time, (double)KS_GET(ticks));
  KS_SET(account->paces, (double)KS_GET(count));
}
