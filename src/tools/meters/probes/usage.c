// What getrusage counts for the process.
#include "tools/meters/probes.h"

#include <sys/resource.h>

enum { USER, SYSTEM, MINOR_FAULTS, MAJOR_FAULTS, VOLUNTARY, INVOLUNTARY, TOTALS };

static uint64_t microseconds_of(struct timeval time) {
  return (uint64_t)time.tv_sec * 1000000u + (uint64_t)time.tv_usec;
}

static void read_probe(uint64_t *totals, bool is_begin) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  totals[USER] = microseconds_of(usage.ru_utime);
  totals[SYSTEM] = microseconds_of(usage.ru_stime);
  totals[MINOR_FAULTS] = (uint64_t)usage.ru_minflt;
  totals[MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
  totals[VOLUNTARY] = (uint64_t)usage.ru_nvcsw;
  totals[INVOLUNTARY] = (uint64_t)usage.ru_nivcsw;
}

static const ks_probed_meter meters[] = {
    {.name = "user-time", .unit = "s", .totals = 1 << USER, .weight = 1e-6},
    {.name = "system-time", .unit = "s", .totals = 1 << SYSTEM, .weight = 1e-6},
    {.name = "minor-faults", .unit = "", .totals = 1 << MINOR_FAULTS, .weight = 1},
    {.name = "major-faults", .unit = "", .totals = 1 << MAJOR_FAULTS, .weight = 1},
    {.name = "voluntary-switches", .unit = "", .totals = 1 << VOLUNTARY, .weight = 1},
    {.name = "involuntary-switches", .unit = "", .totals = 1 << INVOLUNTARY, .weight = 1},
    {.name = "context-switches",
     .unit = "",
     .totals = 1 << VOLUNTARY | 1 << INVOLUNTARY,
     .weight = 1},
    {0},
};

const ks_meter_probe ks_probe_usage = {meters, TOTALS, NULL, read_probe};
