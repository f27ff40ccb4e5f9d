// A tree as a table.
#include "report/parts.h"

#include "analysis/cost.h"
#include "base/intern.h"
#include "base/printable.h"

#include <stdio.h>

ks_grid_row ks_row_for(ks_page *page, const ks_node *node, size_t depth) {
  const char *note = node->kind == KS_REGION || node->kind == KS_FUNCTION
                         ? ""
                         : ks_format(" [%s]", ks_printable(node->kind_name));
  if (node->kind == KS_FENCE && page->profile->run.timing == KS_TIMING_DEVICE) note = " [waiting]";
  if (node->is.open && !page->profile->run.complete) note = ks_format("%s (open)", note);
  return (ks_grid_row){2 * depth, ks_name_of(&page->names, node), note};
}

static ks_figure imbalance_of(const ks_page *page, const ks_node *node) {
  ks_figure figure = KS_BLANK;
  if (page->profile->ranks.count > 1 && ks_cost(node) > 0)
    snprintf(figure.text, sizeof figure.text, "%.0f%% r%d", 100 * ks_imbalance(node, page->profile),
             ks_cost_spread(node)->max_rank);
  return figure;
}

void ks_put_hidden(ks_page *page, const ks_outline *outline) {
  if (!outline->hidden) return;
  ks_page_say(page, KS_FAINT,
              "  %zu node%s below %.2g%% hidden, %s in all; --threshold 0 shows them",
              outline->hidden, ks_plural((double)outline->hidden), outline->threshold,
              ks_run_share(page, outline->hidden_cost).text);
}

void ks_put_tree(ks_page *page, const ks_profile *tree, const char *title, bool is_inverted) {
  const ks_column columns[] = {
      {"share", 0},     {"GPU", 0},   {is_inverted ? "self" : ks_host_title(page), 0},
      {"self", 4},      {"calls", 1}, {"mean", 3},
      {"imbalance", 2}, {0}};
  ks_outline outline = ks_outline_of(tree, page->style->threshold, page->style->rows);
  ks_grid grid = {.title = title, .columns = columns};
  KS_EACH (row, outline.rows) {
    const ks_node *node = row->node;
    bool is_function = node->kind == KS_FUNCTION; // whose calls are not counted
    KS_GRID_ROW(&grid, ks_row_for(page, node, row->depth), ks_run_share(page, ks_cost(node)),
                ks_device_cell(page, node), ks_host_cell(page, node, node->is.time),
                is_inverted || (is_function && node->is.self == 0)
                    ? KS_BLANK
                    : ks_host_cell(page, node, node->is.self),
                is_function ? KS_BLANK : ks_count(node->is.calls),
                is_function ? KS_BLANK : ks_seconds(ks_mean_cost(node)),
                tree != page->profile ? KS_BLANK : imbalance_of(page, node));
  }
  ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  if (!tree->nodes.count)
    ks_page_say(page, KS_PLAIN, "No region, kernel, copy or fence was recorded.");
  ks_put_hidden(page, &outline);
  free(outline.rows.at);
}
