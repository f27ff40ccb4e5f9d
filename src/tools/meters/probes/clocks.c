// The process's CPU time, read together with the wall time so that their ratio holds for short
// frames.
#include "tools/meters/probes.h"

#include "base/clock.h"

enum { CPU, WALL, TOTALS };

static void read_probe(uint64_t *totals, bool is_begin) {
  totals[CPU] = ks_clock_read(CLOCK_PROCESS_CPUTIME_ID);
  totals[WALL] = ks_clock_nanoseconds();
}

static const ks_probed_meter meters[] = {
    {.name = "cpu-time", .unit = "s", .totals = 1 << CPU, .weight = 1e-9},
    {.name = "metered-time", .unit = "s", .totals = 1 << WALL, .weight = 1e-9, .is_hidden = true},
    {0},
};

const ks_meter_probe ks_probe_clocks = {meters, TOTALS, NULL, read_probe};
