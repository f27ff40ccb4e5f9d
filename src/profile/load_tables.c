// Columns are found by name, so that a later release may add some and an earlier one may lack some.
#include "profile/load_tables.h"

#include "base/intern.h"

#include <math.h>

typedef struct {
  ks_json_input *in;
  ks_tables *tables;
  size_t node_count;
} reader;

static ks_datum read_datum(const reader *r, const ks_table_column *column, const json_t *given) {
  bool is_text = ks_column_is_text(column->type), is_absent = !given || json_is_null(given);
  if (!is_absent && (is_text ? !json_is_string(given) : !json_is_number(given)))
    ks_json_fault(r->in, column->name, is_text ? "must be a string" : "must be a number");
  if (is_text)
    return (ks_datum){.text = ks_intern(json_is_string(given) ? json_string_value(given) : "")};
  double value = json_number_value(given);
  if (ks_column_is_figure(column->type))
    return (ks_datum){.value = ks_json_checked(r->in, column->name, value, 0)};
  if (fabs(value) > 0x1p62 || value != floor(value))
    ks_json_fault(r->in, column->name, "must be a whole number in range");
  if (is_absent && ks_column_is_reference(column->type)) return (ks_datum){KS_NO_ROW};
  return (ks_datum){r->in->failed ? 0 : (int64_t)value};
}

static size_t place_among(const json_t *names, const char *name) {
  size_t place = 0;
  for (; place < json_array_size(names); place++) {
    const char *given = json_string_value(json_array_get(names, place));
    if (given && strcmp(given, name) == 0) break;
  }
  return place;
}

// Rows keep their places, which is how others refer to them.
static void read_table(const reader *r, ks_table_id table, const json_t *object) {
  const ks_table_shape *shape = &ks_table_shapes[table];
  ks_json_input *in = r->in;
  const json_t *names = ks_json_member(in, object, "columns", JSON_ARRAY, true),
               *rows = ks_json_member(in, object, "rows", JSON_ARRAY, true);
  size_t places[KS_MOST_COLUMNS] = {0};
  for (size_t column = 0; column < shape->width; column++)
    places[column] = place_among(names, shape->columns[column].name);
  in->array = shape->name;
  for (in->element = 0; in->element < json_array_size(rows) && !in->failed; in->element++) {
    const json_t *row = json_array_get(rows, in->element);
    if (json_array_size(row) != json_array_size(names))
      ks_json_fault(in, "rows", "must each have a value for every column");
    for (size_t column = 0; column < shape->width; column++) {
      ks_datum datum = read_datum(r, &shape->columns[column], json_array_get(row, places[column]));
      if (!ks_key_is_sound(r->tables, r->node_count, table, in->element,
                           shape->columns[column].type, datum.number))
        ks_json_fault(in, shape->columns[column].name, "is out of range");
      KS_APPEND(r->tables->of[table].data, datum);
    }
  }
  in->array = NULL;
}

void ks_load_tables(ks_json_input *in, const json_t *root, ks_profile *profile,
                    const uint32_t *nodes, size_t node_count) {
  const json_t *all = ks_json_member(in, root, "tables", JSON_OBJECT, false);
  ks_tables as_written = {0};
  reader r = {in, &as_written, node_count};
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++) {
    const json_t *object = ks_json_member(in, all, ks_table_shapes[table].name, JSON_OBJECT, false);
    if (object) read_table(&r, table, object);
  }
  if (!in->failed) ks_tables_merge(&profile->tables, &as_written, (ks_key_change){.nodes = nodes});
  ks_tables_free(&as_written);
}
