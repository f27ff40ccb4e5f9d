// Every node as one row, with no threshold. `id` and `parent` are those of the JSON profile.
#include "report/csv.h"

#include "analysis/names.h"
#include "base/json.h"
#include "base/printable.h"
#include "report/report.h"

#include <string.h>

enum { FIELD_COLUMNS = 14 }; // scripts count on the places of the columns that follow

void ks_put_csv_text(ks_buffer *out, const char *text) {
  text = ks_printable(text);
  char first = text[strspn(text, " ")];
  ks_put(out, first && strchr("=+-@", first) ? "\"'" : "\"");
  for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
    ks_printf(out, "%.*s\"\"", (int)(quote - text), text);
  ks_printf(out, "%s\"", text);
}

static void put_number(ks_buffer *out, double value) {
  ks_put(out, ",");
  ks_json_number(out, value);
}

static void put_row(ks_buffer *out, const ks_node *node, ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_printf(out, "%td,", node - profile->nodes.at);
  if (node->parent != KS_NO_NODE) ks_json_number(out, node->parent);
  const char *const texts[] = {node->kind_name, node->name, ks_name_of(names, node)};
  for (size_t i = 0; i < KS_COUNT(texts); i++) {
    ks_put(out, ",");
    ks_put_csv_text(out, texts[i]);
  }
  const ks_figures *is = &node->is;
  const double figures[] = {is->min,           is->max,
                            is->stddev,        ks_spread_min(&is->rank_time, profile),
                            is->rank_time.max, is->rank_time.max_rank,
                            is->open};
  for (size_t i = 0; i < FIELD_COLUMNS; i++) put_number(out, ks_field_of(is, &ks_node_fields[i]));
  for (size_t i = 0; i < KS_COUNT(figures); i++) put_number(out, figures[i]);
  KS_EACH (metric, profile->metrics) {
    const double *value = ks_value_of(profile, metric->name, node);
    ks_put(out, ",");
    if (value) ks_json_number(out, *value);
  }
  ks_put_csv_sum(out, profile->ranks.count);
}

static void put_nodes(ks_buffer *out, ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_put(out, "id,parent,kind,name,display_name");
  for (size_t i = 0; i < FIELD_COLUMNS; i++) ks_printf(out, ",%s", ks_node_fields[i].key);
  ks_put(out, ",min,max,stddev,rank_min,rank_max,max_rank,open");
  KS_EACH (metric, profile->metrics) {
    ks_put(out, ",");
    ks_put_csv_text(out, metric->name);
  }
  ks_put(out, KS_CSV_SUM_TITLES);
  KS_EACH (node, profile->nodes) put_row(out, node, names);
}

void ks_report_csv(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_error told_by_the_command;
  const ks_table_shape *table =
      style->table && *style->table ? ks_table_named(style->table, &told_by_the_command) : NULL;
  ks_names names = ks_names_of(profile, style->full_names);
  if (table)
    ks_put_csv_table(out, &names, table);
  else
    put_nodes(out, &names);
  ks_names_free(&names);
}
