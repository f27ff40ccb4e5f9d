// What tools have added: a table for each group of metrics, and one for the sampled counters.
#include "report/parts.h"

#include "analysis/cost.h"
#include "base/intern.h"
#include "base/printable.h"

enum { MOST_NODES = 6, USUAL_WIDTH = 120, NARROWEST_COLUMN = 11 };

// As many of a group's metrics as fit beside the names.
typedef struct {
  const ks_profile *tree;
  KS_ARRAY(const ks_metric *) metrics;
  ks_grid grid;
} table;

static bool add_row(table *t, uint32_t node, ks_grid_row row) {
  ks_figure *cells = ks_zeroed(t->metrics.count, sizeof *cells);
  bool has_any = false;
  KS_EACH (metric, t->metrics) {
    const double *value = ks_profile_value(t->tree, (*metric)->name, node);
    if (value) cells[metric - t->metrics.at] = ks_amount(*value, ks_printable((*metric)->unit));
    has_any |= value != NULL;
  }
  if (has_any) ks_grid_add(&t->grid, row, cells);
  free(cells);
  return has_any;
}

static int by_cost(const void *a, const void *b) {
  return ks_descending(ks_cost(*(const ks_node *const *)a), ks_cost(*(const ks_node *const *)b));
}

// Few nodes have such a value, so each is named by its path.
static void add_costliest(ks_page *page, table *t) {
  KS_ARRAY(const ks_node *) nodes = {0};
  KS_EACH (node, t->tree->nodes) KS_APPEND(nodes, node);
  KS_SORT(nodes, by_cost);
  size_t shown = 0;
  KS_EACH (node, nodes) {
    uint32_t index = ks_index_of(t->tree, *node);
    if (shown == MOST_NODES && page->style->rows) break;
    if (!add_row(t, index, (ks_grid_row){0})) continue;
    t->grid.rows.at[t->grid.rows.count - 1] =
        (ks_grid_row){0,
                      t->tree == page->profile ? ks_path_of(&page->names, index, " > ")
                                               : ks_name_of(&page->names, *node),
                      ""};
    shown++;
  }
  free(nodes.at);
}

static void add_outline(ks_page *page, table *t) {
  ks_outline outline = ks_outline_of(t->tree, page->style->threshold, page->style->rows);
  KS_EACH (row, outline.rows)
    add_row(t, ks_index_of(t->tree, row->node), ks_row_for(page, row->node, row->depth));
  free(outline.rows.at);
}

static void put_table(ks_page *page, table *t) {
  if (!t->metrics.count) return;
  const ks_metric *first = t->metrics.at[0];
  KS_ARRAY(ks_column) columns = {0};
  KS_EACH (metric, t->metrics) KS_APPEND(columns, (ks_column){ks_printable((*metric)->name), 0});
  KS_APPEND(columns, (ks_column){0});
  bool spans_ranks = first->is_inclusive && t->tree->ranks.count > 1;
  t->grid = (ks_grid){
      .title = ks_format("%s%s", ks_printable(first->group), spans_ranks ? ", of all ranks" : ""),
      .columns = columns.at};
  add_row(t, KS_NO_NODE, (ks_grid_row){0, "(the whole run)", ""});
  if (first->is_inclusive)
    add_outline(page, t);
  else
    add_costliest(page, t);
  if (t->grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &t->grid);
  free(columns.at);
  t->metrics.count = 0;
}

static void put_group(ks_page *page, const ks_profile *tree, const char *group) {
  table t = {.tree = tree};
  size_t room = (page->style->width ? page->style->width : USUAL_WIDTH) * 2 / 3, used = 0;
  KS_EACH (metric, tree->metrics) {
    if (metric->group != group) continue;
    size_t width = KS_MAX(ks_text_width(metric->name) + 2, NARROWEST_COLUMN);
    if ((used += width) > room) {
      put_table(page, &t);
      used = width;
    }
    KS_APPEND(t.metrics, metric);
  }
  put_table(page, &t);
  free(t.metrics.at);
}

static void put_counters(ks_page *page) {
  static const ks_column columns[] = {{"samples", 2}, {"min", 1},    {"mean", 0},
                                      {"max", 0},     {"stddev", 3}, {0}};
  ks_grid grid = {.title = "Counters", .columns = columns};
  KS_EACH (counter, page->profile->counters) {
    const ks_sample *is = &counter->sample;
    const char *unit = ks_printable(counter->unit);
    KS_GRID_ROW(&grid, ((ks_grid_row){0, ks_printable(counter->name), ""}), ks_count(is->count),
                ks_amount(is->min, unit), ks_amount(ks_ratio(is->sum, is->count), unit),
                ks_amount(is->max, unit), ks_amount(is->stddev, unit));
  }
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
}

void ks_put_measures(ks_page *page, const ks_profile *tree) {
  ks_map seen = {0};
  KS_EACH (metric, tree->metrics)
    if (*metric->group && !(*ks_map_at(&seen, (ks_key){.first = metric->group}))++)
      put_group(page, tree, metric->group);
  ks_map_free(&seen);
  if (tree == page->profile) put_counters(page);
}
