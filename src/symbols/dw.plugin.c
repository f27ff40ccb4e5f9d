#include "symbols/dw_plugin.h"

#include <elfutils/libdwfl.h>
#include <unistd.h>

// By build id alone, since the standard search may ask a server on the network.
static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = dwfl_build_id_find_debuginfo};
static Dwfl *process;

static Dwfl_Module *module_at(uintptr_t address) {
  if (!process && !(process = dwfl_begin(&callbacks))) return NULL;
  Dwfl_Module *module = dwfl_addrmodule(process, address);
  if (module) return module;
  dwfl_report_begin(process); // the program has opened a library since the last look
  dwfl_linux_proc_report(process, getpid());
  dwfl_report_end(process, NULL, NULL);
  return dwfl_addrmodule(process, address);
}

// Clang writes no index of addresses, so the units are then searched in turn.
static Dwarf_Die *unit_at(Dwfl_Module *module, uintptr_t address, Dwarf_Addr *bias) {
  Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
  if (unit && dwarf_haspc(unit, address - *bias) > 0) return unit;
  for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
    if (dwarf_haspc(unit, address - *bias) > 0) break;
  return unit;
}

static ks_place look_up(uintptr_t address) {
  Dwfl_Module *module = module_at(address);
  if (!module) return (ks_place){0};
  ks_place place = {.function = dwfl_module_addrname(module, address)};
  Dwarf_Addr bias;
  Dwarf_Die *unit = unit_at(module, address, &bias);
  Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
  if (line && dwarf_lineno(line, &place.line) == 0) place.file = dwarf_linesrc(line, NULL, NULL);
  return place;
}

KS_EXPORT const ks_dw_plugin kscope_plugin_dw = {KS_PLUGIN_HEAD(ks_dw_plugin), look_up};
