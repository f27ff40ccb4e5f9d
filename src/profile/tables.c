#include "profile/tables.h"

#include "base/intern.h"
#include "base/map.h"
#include "profile/ranks.h"

// Copies the row with its texts filled in, and returns the hash of its keys.
static uint64_t normalize(const ks_table_shape *shape, const void *given, ks_datum *row) {
  memcpy(row, given, shape->width * sizeof *row);
  for (size_t column = 0; column < shape->width; column++)
    if (ks_column_is_text(shape->columns[column].type) && !row[column].text)
      row[column].text = ks_intern("");
  return ks_hash_bytes(row, shape->key_count * sizeof *row, 0);
}

// The index holds rows' numbers plus one, since rows move.
static uint32_t index_of(const ks_tables *tables, ks_table_id table, const ks_datum *row,
                         uint64_t hash) {
  size_t size = ks_table_shapes[table].key_count * sizeof *row;
  uintptr_t place;
  for (ks_probe probe = ks_hash_probe(&tables->of[table].index, hash);
       (place = (uintptr_t)ks_hash_next(&probe));)
    if (memcmp(ks_row_at(tables, table, place - 1), row, size) == 0) // NOLINT: keys have no padding
      return (uint32_t)place - 1;
  return KS_NO_ROW;
}

static void merge_values(const ks_table_shape *shape, ks_datum *total, const ks_datum *more) {
  for (size_t column = shape->key_count; column < shape->width; column++) {
    ks_column_type type = shape->columns[column].type;
    if (type != KS_COLUMN_LABEL)
      total[column].value = ks_column_merged(type, total[column].value, more[column].value);
    else if (*more[column].text && total[column].text != more[column].text)
      total[column].text = *total[column].text ? ks_intern(KS_SEVERAL) : more[column].text;
  }
}

uint32_t ks_row_add(ks_tables *tables, ks_table_id table, const void *given) {
  const ks_table_shape *shape = &ks_table_shapes[table];
  ks_datum row[KS_MOST_COLUMNS];
  uint64_t hash = normalize(shape, given, row);
  uint32_t index = index_of(tables, table, row, hash);
  if (index != KS_NO_ROW) {
    merge_values(shape, ks_row_at(tables, table, index), row);
    return index;
  }
  index = (uint32_t)ks_row_count(tables, table);
  __typeof__(tables->of[table].data) *data = &tables->of[table].data;
  data->at = ks_grown(data->at, &data->room, data->count + shape->width, sizeof *row);
  memcpy(data->at + data->count, row, shape->width * sizeof *row);
  data->count += shape->width;
  if (!ks_hash_add(&tables->of[table].index, hash, (void *)((uintptr_t)index + 1)))
    ks_out_of_memory();
  return index;
}

const void *ks_row_find(const ks_tables *tables, ks_table_id table, const void *keys) {
  ks_datum row[KS_MOST_COLUMNS];
  uint32_t index = index_of(tables, table, row, normalize(&ks_table_shapes[table], keys, row));
  return index == KS_NO_ROW ? NULL : ks_row_at(tables, table, index);
}

static int64_t changed_key(ks_column_type type, int64_t key, const ks_key_change *change,
                           uint32_t *const *new_rows) {
  if (type == KS_COLUMN_WINDOW) return key >> change->window_doublings;
  if (type == KS_COLUMN_RANK && change->rank) return change->rank(key, change->context);
  if (!ks_column_is_reference(type) || key == KS_NO_ROW) return key;
  const uint32_t *moves = type == KS_COLUMN_NODE ? change->nodes : new_rows[ks_table_behind(type)];
  return moves ? moves[key] : key;
}

// `is_wanted` may have flags for the rows of some tables.
static void merge_rows(ks_tables *total, const ks_tables *more, ks_key_change change,
                       bool *const *is_wanted) {
  uint32_t *new_rows[KS_TABLE_COUNT] = {0};
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++) {
    const ks_table_shape *shape = &ks_table_shapes[table];
    size_t count = ks_row_count(more, table);
    new_rows[table] = ks_zeroed(count, sizeof **new_rows);
    for (size_t index = 0; index < count; index++) {
      if (is_wanted[table] && !is_wanted[table][index]) continue;
      ks_datum row[KS_MOST_COLUMNS];
      memcpy(row, ks_row_at(more, table, index), shape->width * sizeof *row);
      for (size_t column = 0; column < shape->key_count; column++)
        row[column].number =
            changed_key(shape->columns[column].type, row[column].number, &change, new_rows);
      new_rows[table][index] = ks_row_add(total, table, row);
    }
  }
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++) free(new_rows[table]);
}

void ks_tables_merge(ks_tables *total, const ks_tables *more, ks_key_change change) {
  merge_rows(total, more, change, (bool *[KS_TABLE_COUNT]){0});
}

// Rows refer only to earlier ones, so a walk backwards meets each after all that use it.
void ks_tables_drop_unused(ks_tables *tables) {
  bool *is_used[KS_TABLE_COUNT] = {
      [KS_TABLE_stacks] = ks_zeroed(ks_row_count(tables, KS_TABLE_stacks), sizeof(bool)),
      [KS_TABLE_locations] = ks_zeroed(ks_row_count(tables, KS_TABLE_locations), sizeof(bool))};
  for (ks_table_id table = KS_TABLE_COUNT; table-- > 0;)
    for (size_t index = ks_row_count(tables, table); index-- > 0;)
      for (size_t column = 0;
           column < ks_table_shapes[table].key_count && (!is_used[table] || is_used[table][index]);
           column++) {
        ks_column_type type = ks_table_shapes[table].columns[column].type;
        int64_t key = ks_row_at(tables, table, index)[column].number;
        if (ks_column_is_reference(type) && type != KS_COLUMN_NODE && key != KS_NO_ROW)
          is_used[ks_table_behind(type)][key] = true;
      }
  ks_tables kept = {0};
  merge_rows(&kept, tables, (ks_key_change){0}, is_used);
  ks_tables_free(tables);
  *tables = kept;
  free(is_used[KS_TABLE_stacks]);
  free(is_used[KS_TABLE_locations]);
}

void ks_tables_change_keys(ks_tables *tables, ks_key_change change) {
  ks_tables changed = {0};
  ks_tables_merge(&changed, tables, change);
  ks_tables_free(tables);
  *tables = changed;
}

typedef struct {
  int64_t key;
  double sum;
} key_total;

static int by_sum(const void *a, const void *b) {
  const key_total *left = a, *right = b;
  int order = ks_descending(left->sum, right->sum);
  return order ? order : (left->key > right->key) - (left->key < right->key);
}

static void keep_largest(ks_tables *tables, ks_table_id table, size_t most) {
  size_t last_key = ks_table_shapes[table].key_count - 1, count = ks_row_count(tables, table);
  KS_ARRAY(key_total) totals = {0};
  ks_map places = {0};
  for (size_t index = 0; index < count; index++) {
    const ks_datum *key = ks_row_at(tables, table, index) + last_key;
    size_t *place = ks_map_at(&places, (ks_key){.number = (uint64_t)key->number});
    KS_APPEND_ONCE(totals, place, (key_total){key->number, 0});
    totals.at[*place - 1].sum += key[1].value;
    if (table == KS_TABLE_windows) // work on a GPU may take no time on the host
      totals.at[*place - 1].sum += ((const ks_windows_row *)(key - last_key))->device_time;
  }
  if (totals.count > most) {
    KS_SORT(totals, by_sum);
    for (size_t i = most; i < totals.count; i++)
      *ks_map_at(&places, (ks_key){.number = (uint64_t)totals.at[i].key}) = 0;
    ks_tables kept = {0};
    for (size_t index = 0; index < count; index++) {
      const ks_datum *row = ks_row_at(tables, table, index);
      if (*ks_map_at(&places, (ks_key){.number = (uint64_t)row[last_key].number}))
        ks_row_add(&kept, table, row);
    }
    ks_table_clear(tables, table);
    tables->of[table] = kept.of[table];
  }
  ks_map_free(&places);
  free(totals.at);
}

void ks_tables_trim(ks_tables *tables, size_t allowance) {
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++)
    if (ks_table_shapes[table].most)
      keep_largest(tables, table, allowance * ks_table_shapes[table].most);
}

ks_tables ks_table_take(ks_tables *tables, ks_table_id table) {
  ks_tables taken = {0};
  taken.of[table] = tables->of[table];
  memset(&tables->of[table], 0, sizeof tables->of[table]);
  return taken;
}

void ks_table_clear(ks_tables *tables, ks_table_id table) {
  free(tables->of[table].data.at);
  ks_hash_free(&tables->of[table].index);
  memset(&tables->of[table], 0, sizeof tables->of[table]);
}

void ks_tables_free(ks_tables *tables) {
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++) ks_table_clear(tables, table);
}

bool ks_key_is_sound(const ks_tables *tables, size_t node_count, ks_table_id table, size_t index,
                     ks_column_type type, int64_t key) {
  if (type == KS_COLUMN_WINDOW) return key >= 0 && key < KS_WINDOWS;
  if (type == KS_COLUMN_RANK) return key >= 0 && key < KS_MAX_RANK;
  if (!ks_column_is_reference(type)) return true;
  if (key == KS_NO_ROW) return true;
  size_t count = type == KS_COLUMN_NODE           ? node_count
                 : ks_table_behind(type) == table ? index
                                                  : ks_row_count(tables, ks_table_behind(type));
  return (uint64_t)key < count;
}
