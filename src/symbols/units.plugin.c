#include "symbols/units_plugin.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  int descriptor;
  Dwarf *dwarf;
  Dwarf_Die latest;
  bool has_latest;
} debug_file;

static void close_file(void *opened) {
  debug_file *file = opened;
  dwarf_end(file->dwarf);
  if (file->descriptor >= 0) close(file->descriptor);
  free(file);
}

static void *open_file(const char *path) {
  debug_file *file = calloc(1, sizeof *file);
  if (!file) return NULL;
  file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  file->dwarf = dwarf_begin(file->descriptor, DWARF_C_READ);
  if (file->dwarf) return file;
  close_file(file);
  return NULL;
}

// Without an index of addresses every unit is tried, after the one that the last address was in.
static bool move_to(debug_file *file, uint64_t address) {
  if (dwarf_addrdie(file->dwarf, address, &file->latest)) return true;
  if (file->has_latest && dwarf_haspc(&file->latest, address) > 0) return true;
  for (Dwarf_CU *unit = NULL;
       dwarf_get_units(file->dwarf, unit, &unit, NULL, NULL, &file->latest, NULL) == 0;)
    if (dwarf_haspc(&file->latest, address) > 0) return true;
  return false;
}

static ks_unit unit_at(void *opened, uint64_t address) {
  debug_file *file = opened;
  file->has_latest = move_to(file, address);
  if (!file->has_latest) return (ks_unit){0};
  Dwarf_Attribute producer;
  return (ks_unit){dwarf_diename(&file->latest),
                   dwarf_formstring(dwarf_attr(&file->latest, DW_AT_producer, &producer))};
}

KS_EXPORT const ks_units_plugin kscope_plugin_units = {KS_PLUGIN_HEAD(ks_units_plugin), open_file,
                                                       unit_at, close_file};
