// Within the elfutils plug-in: what lies at an address of one file. libdw's own searches read a
// whole unit or table for each address, which takes minutes on a large Kokkos program.
#pragma once

#include "symbols/dw_plugin.h"

#include <elfutils/libdwfl.h>

typedef struct {
  uint64_t start, end;
  union {
    const char *symbol;
    Dwarf_Die die;
  };
  struct ks_ranges *functions; // of a unit; all its ranges share them
  bool owns_functions;
} ks_range;

typedef struct ks_ranges {
  ks_range *at; // by address, once they are sorted
  size_t count, room;
  int effort; // how thoroughly they were gathered; 0 for not yet
} ks_ranges;

struct ks_symbol_file {
  Dwfl *session;
  Dwfl_Module *module;
  ks_ranges symbols, units;
  void *names; // a search tree of the functions' names
};

// NULL if there is none. `address` is as the module has been placed.
const char *ks_dw_symbol_at(ks_symbol_file *file, uint64_t address);
uint64_t ks_dw_entry_before(ks_symbol_file *file, uint64_t address); // from the unwind tables
// The unit whose lines cover the address, and the bias of its addresses.
ks_range *ks_dw_unit_at(ks_symbol_file *file, uint64_t address, Dwarf_Addr *bias);
bool ks_dw_function_at(ks_range *unit, uint64_t address, Dwarf_Die *function);
const char *ks_dw_name_of(ks_symbol_file *file, Dwarf_Die *function);
void ks_dw_index_free(ks_symbol_file *file);
