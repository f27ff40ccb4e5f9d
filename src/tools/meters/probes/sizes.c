// The process's virtual and resident memory.
#include "tools/meters/probes.h"

#include "tools/meters/own_files.h"

#include <unistd.h>

enum { VIRTUAL, RESIDENT, TOTALS };

static int file;

static ks_warning_id open_probe(const ks_options *options) {
  file = ks_open_aside("/proc/self/statm");
  return file < 0 ? KS_WARN_METER_NO_PROC : KS_NO_WARNING;
}

static void read_probe(uint64_t *totals, bool is_begin) {
  ks_reread_numbers(file, totals, TOTALS);
  for (size_t i = 0; i < TOTALS; i++) totals[i] *= (uint64_t)getpagesize();
}

static const ks_probed_meter meters[] = {
    {.name = "rss", .unit = "B", .totals = 1 << RESIDENT, .weight = 1},
    {.name = "virtual-memory", .unit = "B", .totals = 1 << VIRTUAL, .weight = 1},
    {0},
};

const ks_meter_probe ks_probe_sizes = {meters, TOTALS, open_probe, read_probe};
