// Counts calls, as a meter like any other.
#include "tools/meters/probes.h"

static void read_probe(uint64_t *totals, bool is_begin) { *totals = !is_begin; }

static const ks_probed_meter meters[] = {
    {.name = "trip-count", .unit = "", .totals = 1, .weight = 1},
    {0},
};

const ks_meter_probe ks_probe_trips = {meters, 1, NULL, read_probe};
