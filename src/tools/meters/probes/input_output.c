// The bytes that the process reads and writes.
#include "tools/meters/probes.h"

#include "tools/meters/own_files.h"

enum { READ, WRITTEN, DISK_READ = 4, DISK_WRITTEN, TOTALS }; // as the file has them

static int file;

static ks_warning_id open_probe(const ks_options *options) {
  file = ks_open_aside("/proc/self/io");
  return file < 0 ? KS_WARN_METER_NO_PROC : KS_NO_WARNING;
}

static void read_probe(uint64_t *totals, bool is_begin) {
  uint64_t own = ks_own_bytes_read();
  ks_reread_numbers(file, totals, TOTALS);
  totals[READ] -= own;
}

static const ks_probed_meter meters[] = {
    {.name = "bytes-read", .unit = "B", .totals = 1 << READ, .weight = 1},
    {.name = "bytes-written", .unit = "B", .totals = 1 << WRITTEN, .weight = 1},
    {.name = "disk-read", .unit = "B", .totals = 1 << DISK_READ, .weight = 1},
    {.name = "disk-written", .unit = "B", .totals = 1 << DISK_WRITTEN, .weight = 1},
    {0},
};

const ks_meter_probe ks_probe_input_output = {meters, TOTALS, open_probe, read_probe};
