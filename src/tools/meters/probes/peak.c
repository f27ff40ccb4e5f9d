// The process's peak resident memory. getrusage's starts at that of the parent process, and until
// that is passed, the slower /proc must be asked.
#include "tools/meters/probes.h"

#include "base/machine.h"
#include "tools/meters/own_files.h"

#include <string.h>

static int status_file;
static uint64_t inherited;

static uint64_t own_peak(void) {
  char text[2048];
  const char *line = ks_reread_text(status_file, text, sizeof text) ? strstr(text, "VmHWM:") : NULL;
  return line ? strtoull(line + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

static ks_warning_id open_probe(const ks_options *options) {
  status_file = ks_open_aside("/proc/self/status");
  uint64_t told = ks_peak_resident_bytes(), own = own_peak();
  if (own && own < told) inherited = told;
  return KS_NO_WARNING;
}

static void read_probe(uint64_t *totals, bool is_begin) {
  uint64_t told = ks_peak_resident_bytes();
  *totals = told > inherited ? told : own_peak();
}

static const ks_probed_meter meters[] = {
    {.name = "peak-rss", .unit = "B", .totals = 1, .weight = 1},
    {.name = "high-water", .unit = "B", .totals = 1, .weight = 1, .is_level = true},
    {0},
};

const ks_meter_probe ks_probe_peak = {meters, 1, open_probe, read_probe};
