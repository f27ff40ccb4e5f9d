#include "base/clock.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool ks_clock_has_counter;

#if defined __x86_64__
#include <cpuid.h>

// Linux withdraws the TSC from its list of clock sources once it sees cores disagree.
static bool kernel_distrusts_tsc(void) {
  int file = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                  O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  char sources[256] = "";
  bool listed = read(file, sources, sizeof sources - 1) <= 0 || strstr(sources, "tsc");
  close(file);
  return !listed;
}

void ks_clock_choose(void) {
  const unsigned power_leaf = 0x80000007, invariant_tsc = 1 << 8;
  unsigned a, b, c, features;
  ks_clock_has_counter = __get_cpuid(power_leaf, &a, &b, &c, &features) &&
                         (features & invariant_tsc) && !kernel_distrusts_tsc();
}
#elif defined __aarch64__
void ks_clock_choose(void) { ks_clock_has_counter = true; }
#else
void ks_clock_choose(void) {}
#endif

ks_moment ks_clock_moment(void) {
  // The tightest of a few tries, in case the thread is interrupted between the two clocks.
  ks_moment best = {0};
  uint64_t tightest = UINT64_MAX;
  for (int try = 0; try < 4; try++) {
    uint64_t before = ks_clock_ticks(), nanoseconds = ks_clock_nanoseconds();
    uint64_t gap = ks_clock_ticks() - before;
    if (gap >= tightest) continue;
    tightest = gap;
    best = (ks_moment){.ticks = before + gap / 2, .nanoseconds = nanoseconds};
  }
  best.date = (double)ks_clock_read(CLOCK_REALTIME) * 1e-9;
  return best;
}

double ks_clock_tick_length(ks_moment earlier, ks_moment later) {
  if (later.ticks <= earlier.ticks || later.nanoseconds <= earlier.nanoseconds) return 1e-9;
  return (double)(later.nanoseconds - earlier.nanoseconds) * 1e-9 /
         (double)(later.ticks - earlier.ticks);
}
