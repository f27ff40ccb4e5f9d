// One of the profile's tables. Each key is followed by columns that say what it stands for.
#include "report/csv.h"

#include "base/json.h"
#include "base/spelling.h"

const ks_table_shape *ks_table_named(const char *name, ks_error *error) {
  return KS_CHOOSE_ROW("table", name, ks_table_shapes, KS_TABLE_COUNT, error);
}

static const char *further_titles(ks_column_type type) {
  if (type == KS_COLUMN_NODE) return ",kind,name,display_name";
  if (type == KS_COLUMN_WINDOW) return ",start,end";
  return type == KS_COLUMN_STACK ? ",function,file,line" : "";
}

static void put_text(ks_buffer *out, const char *text) {
  ks_put(out, ",");
  ks_put_csv_text(out, text);
}

static void put_node(ks_buffer *out, ks_names *names, const ks_node *node) {
  put_text(out, node->kind_name);
  put_text(out, node->name);
  put_text(out, ks_name_of(names, node));
}

static void put_location(ks_buffer *out, const ks_locations_row *location) {
  put_text(out, location->function);
  put_text(out, location->file);
  ks_printf(out, ",%lld", (long long)location->line);
}

static void put_key(ks_buffer *out, ks_names *names, ks_column_type type, int64_t key) {
  const ks_profile *profile = names->profile;
  bool is_none = ks_column_is_reference(type) && key == KS_NO_ROW;
  if (!is_none) ks_json_number(out, (double)key);
  if (type == KS_COLUMN_WINDOW)
    ks_printf(out, ",%g,%g", (double)key * profile->run.window,
              (double)(key + 1) * profile->run.window);
  else if (type == KS_COLUMN_NODE && !is_none)
    put_node(out, names, &profile->nodes.at[key]);
  else if (type == KS_COLUMN_STACK && !is_none &&
           KS_ROW(profile, stacks, key)->location != KS_NO_ROW)
    put_location(out, KS_ROW(profile, locations, KS_ROW(profile, stacks, key)->location));
  else if (*further_titles(type))
    ks_put(out, ",,,");
}

// A row with a rank stands for that rank, or in a large job for its group.
static double ranks_of(const ks_profile *profile, const ks_table_shape *shape,
                       const ks_datum *row) {
  for (size_t column = 0; column < shape->key_count; column++) {
    if (shape->columns[column].type != KS_COLUMN_RANK) continue;
    const ks_ranks_row *group = KS_FIND_ROW(profile, ranks, .rank = row[column].number);
    return group ? KS_MAX(group->ranks, 1) : 1;
  }
  return profile->ranks.count;
}

void ks_put_csv_table(ks_buffer *out, ks_names *names, const ks_table_shape *shape) {
  const ks_tables *tables = &names->profile->tables;
  ks_table_id table = (ks_table_id)(shape - ks_table_shapes);
  for (size_t column = 0; column < shape->width; column++)
    ks_printf(out, "%s%s%s", column ? "," : "", shape->columns[column].name,
              further_titles(shape->columns[column].type));
  ks_put(out, KS_CSV_SUM_TITLES);
  for (size_t index = 0; index < ks_row_count(tables, table); index++) {
    const ks_datum *row = ks_row_at(tables, table, index);
    for (size_t column = 0; column < shape->width; column++) {
      ks_column_type type = shape->columns[column].type;
      if (column) ks_put(out, ",");
      if (ks_column_is_text(type))
        ks_put_csv_text(out, row[column].text);
      else if (ks_column_is_figure(type))
        ks_json_number(out, row[column].value);
      else
        put_key(out, names, type, row[column].number);
    }
    ks_put_csv_sum(out, ranks_of(names->profile, shape, row));
  }
}
