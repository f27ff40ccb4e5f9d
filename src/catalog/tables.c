#include "catalog/tables.h"

_Static_assert(sizeof(void *) == sizeof(ks_datum), "a row's columns must all be one word");

// NOLINTBEGIN(bugprone-macro-parentheses): the columns add up to a count
enum {
#define KS_COLUMN(type, name) +1
#define KS_TABLE(name, most, columns) WIDTH_##name = 0 columns,
#include "catalog/tables.def"
#undef KS_COLUMN
#undef KS_TABLE
#define KS_COLUMN(type, name) +(KS_COLUMN_##type < KS_COLUMN_SUM)
#define KS_TABLE(name, most, columns) KEYS_##name = 0 columns,
#include "catalog/tables.def"
#undef KS_COLUMN
#undef KS_TABLE
};
// NOLINTEND(bugprone-macro-parentheses)

const ks_table_shape ks_table_shapes[KS_TABLE_COUNT] = {
#define KS_COLUMN(type, name) {#name, KS_COLUMN_##type},
#define KS_TABLE(name, most, columns) {#name, most, WIDTH_##name, KEYS_##name, {columns}},
#include "catalog/tables.def"
};
