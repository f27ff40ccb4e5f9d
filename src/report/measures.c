// What tools have added: a table for each group of metrics, and one for the sampled counters.
#include "report/parts.h"

#include "analysis/cost.h"
#include "base/intern.h"
#include "base/text.h"

enum { MOST_NODES = 6 };

typedef KS_ARRAY(const ks_metric *) metric_group;

static bool add_row(ks_page *page, ks_grid *grid, const metric_group *group, uint32_t node) {
  ks_figure *cells = ks_zeroed(group->count, sizeof *cells);
  bool has_any = false;
  KS_EACH (metric, *group) {
    const double *value = ks_profile_value(page->profile, (*metric)->name, node);
    if (value) cells[metric - group->at] = ks_amount(*value, ks_printable((*metric)->unit));
    has_any |= value != NULL;
  }
  if (has_any)
    ks_grid_add(
        grid,
        (ks_grid_row){
            0, node == KS_NO_NODE ? "(the whole run)" : ks_path_of(&page->names, node, " > "), ""},
        cells);
  free(cells);
  return has_any;
}

static int by_cost(const void *a, const void *b) {
  return ks_descending(ks_cost(*(const ks_node *const *)a), ks_cost(*(const ks_node *const *)b));
}

static void put_group(ks_page *page, const char *title) {
  const ks_profile *profile = page->profile;
  metric_group group = {0};
  KS_ARRAY(ks_column) columns = {0};
  KS_EACH (metric, profile->metrics) {
    if (metric->group != title) continue;
    KS_APPEND(columns, (ks_column){ks_printable(metric->name), (int)group.count});
    KS_APPEND(group, metric);
  }
  KS_APPEND(columns, (ks_column){0});
  KS_ARRAY(const ks_node *) nodes = {0};
  KS_EACH (node, profile->nodes) KS_APPEND(nodes, node);
  KS_SORT(nodes, by_cost);

  ks_grid grid = {.title = ks_printable(title), .columns = columns.at};
  add_row(page, &grid, &group, KS_NO_NODE);
  size_t shown = 0;
  KS_EACH (node, nodes)
    if (shown < MOST_NODES || !page->style->rows)
      shown += add_row(page, &grid, &group, (uint32_t)(*node - profile->nodes.at));
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  free(nodes.at);
  free(columns.at);
  free(group.at);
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

void ks_put_measures(ks_page *page) {
  ks_map seen = {0};
  KS_EACH (metric, page->profile->metrics)
    if (!(*ks_map_at(&seen, (ks_key){.first = metric->group}))++) put_group(page, metric->group);
  ks_map_free(&seen);
  put_counters(page);
}
