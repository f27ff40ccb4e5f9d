// Values by node, rank, time window or call stack, in the shapes of catalog/tables.def.
#pragma once

#include "base/alloc.h"
#include "base/hash_table.h"
#include "catalog/tables.h"

// A reference to no node or row.
#define KS_NO_ROW UINT32_MAX

typedef int64_t ks_row_NODE, ks_row_STACK, ks_row_LOCATION, ks_row_RANK, ks_row_WINDOW,
    ks_row_NUMBER;
typedef const char *ks_row_TEXT, *ks_row_LABEL; // interned
typedef double ks_row_SUM, ks_row_TICKS, ks_row_MAX;

#define KS_COLUMN(type, name) ks_row_##type name;
#define KS_TABLE(name, most, columns)                                                              \
  typedef struct {                                                                                 \
    columns                                                                                        \
  } ks_##name##_row;
#include "catalog/tables.def"
#undef KS_COLUMN
#undef KS_TABLE

typedef struct {
  struct {
    KS_ARRAY(ks_datum) data;
    ks_hash_table index;
  } of[KS_TABLE_COUNT];
} ks_tables;

static inline size_t ks_row_count(const ks_tables *tables, ks_table_id table) {
  return tables->of[table].data.count / ks_table_shapes[table].width;
}
static inline ks_datum *ks_row_at(const ks_tables *tables, ks_table_id table, size_t row) {
  return tables->of[table].data.at + row * ks_table_shapes[table].width;
}
// Merges into the row with the same keys, or appends one, which may move the others. Returns its
// index. A NULL text is an empty one.
uint32_t ks_row_add(ks_tables *tables, ks_table_id table, const void *given);
const void *ks_row_find(const ks_tables *tables, ks_table_id table, const void *keys); // or NULL

// The same for a profile, with the table's own type of row.
#define KS_ROW_COUNT(profile, table) ks_row_count(&(profile)->tables, KS_TABLE_##table)
#define KS_ROW(profile, table, index)                                                              \
  ((const ks_##table##_row *)(profile)->tables.of[KS_TABLE_##table].data.at + (index))
#define KS_ADD_ROW(profile, table, ...)                                                            \
  ks_row_add(&(profile)->tables, KS_TABLE_##table, &(ks_##table##_row){__VA_ARGS__})
#define KS_FIND_ROW(profile, table, ...)                                                           \
  ((const ks_##table##_row *)ks_row_find(&(profile)->tables, KS_TABLE_##table,                     \
                                         &(ks_##table##_row){__VA_ARGS__}))
#define KS_EACH_ROW(row, profile, table)                                                           \
  for (const ks_##table##_row *row = (const void *)(profile)->tables.of[KS_TABLE_##table].data.at; \
       row && row < KS_ROW(profile, table, KS_ROW_COUNT(profile, table)); row++)

static inline ks_table_id ks_table_behind(ks_column_type reference) {
  return reference == KS_COLUMN_STACK ? KS_TABLE_stacks : KS_TABLE_locations;
}

// How keys change as rows move to another profile. What is left at zero stays as it is.
typedef struct {
  const uint32_t *nodes;
  int window_doublings;
  int64_t (*rank)(int64_t rank, const void *context);
  const void *context;
} ks_key_change;

void ks_tables_merge(ks_tables *total, const ks_tables *more, ks_key_change change);
void ks_tables_change_keys(ks_tables *tables, ks_key_change change);
// Applies each table's `most`, times `allowance`.
void ks_tables_trim(ks_tables *tables, size_t allowance);
// Drops the stacks and locations that nothing refers to.
void ks_tables_drop_unused(ks_tables *tables);
// Moves one table out, to be added again row by row.
ks_tables ks_table_take(ks_tables *tables, ks_table_id table);
void ks_table_clear(ks_tables *tables, ks_table_id table);
void ks_tables_free(ks_tables *tables);
// Whether a key that came from outside is in range, for the row at `index` of a table.
bool ks_key_is_sound(const ks_tables *tables, size_t node_count, ks_table_id table, size_t index,
                     ks_column_type type, int64_t key);
