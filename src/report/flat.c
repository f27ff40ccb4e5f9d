// One row for each label, wherever it was called from.
#include "report/parts.h"

#include "analysis/cost.h"
#include "analysis/invert.h"

void ks_report_flat(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_page page = ks_page_open(out, profile, style);
  const ks_column columns[] = {{"share", 0}, {"GPU", 0},   {ks_host_title(&page), 0},
                               {"self", 2},  {"calls", 1}, {"mean", 3},
                               {"min", 5},   {"max", 4},   {"stddev", 6},
                               {0}};
  ks_profile flat = ks_flattened(profile);
  ks_outline outline = ks_outline_of(&flat, style->threshold, style->rows);
  ks_grid grid = {.title = "Label", .columns = columns};
  KS_EACH (row, outline.rows) {
    const ks_node *node = row->node;
    bool on_device = ks_costs_device_time(node);
    KS_GRID_ROW(&grid, ks_row_for(&page, node, 0), ks_run_share(&page, ks_cost(node)),
                ks_device_cell(&page, node), ks_host_cell(&page, node, node->is.time),
                ks_host_cell(&page, node, node->is.self), ks_count(node->is.calls),
                ks_seconds(ks_mean_cost(node)), on_device ? KS_BLANK : ks_seconds(node->is.min),
                ks_longest_cell(node), on_device ? KS_BLANK : ks_seconds(node->is.stddev));
  }
  ks_put_heading(&page);
  ks_page_gap(&page);
  ks_page_put_grid(&page, &grid);
  ks_put_hidden(&page, &outline);
  ks_put_measures(&page, &flat);
  ks_put_warnings(&page);
  free(outline.rows.at);
  ks_profile_free(&flat);
  ks_page_close(&page);
}
