// The recorder's side of the tables: a cell is a row that stays in place, for its one writer to add
// to with no lock.
#pragma once

#include "record/recorder.h"

typedef const ks_timer *ks_cell_NODE;
typedef const struct ks_stacks_cell *ks_cell_STACK;
typedef const struct ks_locations_cell *ks_cell_LOCATION;
typedef int64_t ks_cell_RANK, ks_cell_WINDOW, ks_cell_NUMBER; // the first two are left at zero
typedef const char *ks_cell_TEXT, *ks_cell_LABEL;             // from ks_recorder_text
typedef _Atomic double ks_cell_SUM, ks_cell_TICKS, ks_cell_MAX;

#define KS_COLUMN(type, name) ks_cell_##type name;
#define KS_TABLE(name, most, columns)                                                              \
  typedef struct ks_##name##_cell {                                                                \
    columns                                                                                        \
  } ks_##name##_cell;
#include "catalog/tables.def"
#undef KS_COLUMN
#undef KS_TABLE

// Finds or adds the cell with these keys, as in KS_CELL(call_sites, .node = timer, .stack = stack).
// In a table with windows it is the first of KS_WINDOWS. Thread-safe; NULL at a limit.
#define KS_CELL(table, ...)                                                                        \
  ((ks_##table##_cell *)ks_cell_at(KS_TABLE_##table, &(ks_##table##_cell){__VA_ARGS__}))
void *ks_cell_at(ks_table_id table, const void *keys);

// The window that holds this second of the run. It may double the length of all windows first, so
// one thread writes all the tables that have them.
size_t ks_window_at(double seconds);
