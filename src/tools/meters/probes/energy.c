// The energy of the node's processors and memory, from RAPL.
#include "tools/meters/probes.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "tools/meters/own_files.h"

typedef struct {
  int file;
  uint64_t last, range;
} energy_zone;

static KS_ARRAY(energy_zone) zones;

static const char *text_of(const char *zone, const char *name) {
  enum { LONGEST = 64 };
  return ks_file_start(ks_format("%s/%s", zone, name), LONGEST);
}

// A package's zone includes its cores' but not its memory's.
static ks_warning_id open_probe(const ks_options *options) {
  ks_strings paths = ks_folder_list(options->powercap, "intel-rapl:", "");
  bool is_forbidden = false;
  KS_EACH (path, paths) {
    const char *name = text_of(*path, "name");
    if (!ks_starts_with(name, "package") && !ks_starts_with(name, "dram")) continue;
    energy_zone zone = {.range = strtoull(text_of(*path, "max_energy_range_uj"), NULL, 10),
                        .file = ks_open_aside(ks_format("%s/energy_uj", *path))};
    if (ks_reread_numbers(zone.file, &zone.last, 1))
      KS_APPEND(zones, zone);
    else
      is_forbidden = true;
  }
  free(paths.at);
  return is_forbidden  ? KS_WARN_METER_ENERGY_FORBIDDEN
         : zones.count ? KS_NO_WARNING
                       : KS_WARN_METER_NO_ENERGY;
}

static void read_probe(uint64_t *totals, bool is_begin) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static uint64_t microjoules;
  pthread_mutex_lock(&lock);
  KS_EACH (zone, zones) {
    uint64_t now;
    if (!ks_reread_numbers(zone->file, &now, 1)) continue;
    microjoules += now - zone->last + (now < zone->last ? zone->range : 0);
    zone->last = now;
  }
  *totals = microjoules;
  pthread_mutex_unlock(&lock);
}

static const ks_probed_meter meters[] = {
    {.name = "cpu-energy", .unit = "J", .totals = 1, .weight = 1e-6, .is_of_node = true},
    {0},
};

const ks_meter_probe ks_probe_energy = {meters, 1, open_probe, read_probe};
