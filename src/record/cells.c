#include "record/cells.h"

#include "record/state.h"

#include <math.h>
#include <pthread.h>

enum { MOST_CELLS = 1 << 17 }; // of each table

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_hash_table indices[KS_TABLE_COUNT];

static ks_cell *add_cell(ks_table_id table, const void *keys, uint64_t hash) {
  const ks_table_shape *shape = &ks_table_shapes[table];
  size_t rows = ks_table_has_windows(shape) ? KS_WINDOWS : 1,
         row_size = shape->width * sizeof(ks_datum);
  ks_cell *cell = indices[table].count < MOST_CELLS / rows
                      ? ks_recorder_take(sizeof *cell + rows * row_size)
                      : NULL;
  if (!cell || !ks_hash_add(&indices[table], hash, cell)) return NULL;
  cell->table = table;
  memcpy(cell->columns, keys, row_size);
  KS_RECORD_ITEM(cells, cell);
  return cell;
}

void *ks_cell_at(ks_table_id table, const void *keys) {
  size_t size = ks_table_shapes[table].key_count * sizeof(ks_datum);
  uint64_t hash = ks_hash_bytes(keys, size, 0);
  pthread_mutex_lock(&lock);
  ks_cell *cell;
  for (ks_probe probe = ks_hash_probe(&indices[table], hash); (cell = ks_hash_next(&probe));)
    if (memcmp(cell->columns, keys, size) == 0) break; // NOLINT: keys have no padding
  if (!cell) cell = add_cell(table, keys, hash);
  pthread_mutex_unlock(&lock);
  return cell ? cell->columns : NULL;
}

static void join_pairs_of_windows(ks_cell *cell, const ks_table_shape *shape) {
  for (size_t column = shape->key_count; column < shape->width; column++) {
    ks_datum *series = cell->columns + column;
    for (size_t window = 0; window < KS_WINDOWS; window += 2) {
      double first = atomic_exchange(&series[window * shape->width].live_value, 0);
      double second = atomic_exchange(&series[(window + 1) * shape->width].live_value, 0);
      KS_SET(series[window / 2 * shape->width].live_value,
             ks_column_merged(shape->columns[column].type, first, second));
    }
  }
}

size_t ks_window_at(double seconds) {
  for (;; KS_ADD(ks_recorder.header->window_doublings, 1)) {
    double window =
        seconds / ldexp(KS_FIRST_WINDOW_SECONDS, (int)KS_GET(ks_recorder.header->window_doublings));
    if (window < KS_WINDOWS) return (size_t)fmax(window, 0);
    KS_EACH_RECORDED (ks_cell, cell, cells)
      if (ks_table_has_windows(&ks_table_shapes[cell->table]))
        join_pairs_of_windows(cell, &ks_table_shapes[cell->table]);
  }
}
