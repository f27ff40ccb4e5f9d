// The default report: everything that matters, on one screen.
#include "report/parts.h"

#include "analysis/copies.h"
#include "analysis/cost.h"
#include "analysis/invert.h"
#include "base/intern.h"
#include "base/text.h"

#include <stdio.h>

enum { TOP_KERNELS = 5, MOST_INSTANTS = 4 };

static void put_top_kernels(ks_page *page, const ks_profile *flat) {
  static const ks_column columns[] = {{"share", 0}, {"total", 0}, {"calls", 1},
                                      {"mean", 2},  {"max", 3},   {0}};
  ks_outline outline = ks_outline_of(flat, page->style->threshold, 0);
  ks_grid grid = {.title = "Top kernels", .columns = columns};
  KS_EACH (row, outline.rows) {
    const ks_node *node = row->node;
    if (!ks_is_kernel(node->kind) || grid.rows.count == TOP_KERNELS) continue;
    KS_GRID_ROW(&grid, ks_row_for(page, node, 0), ks_run_share(page, ks_cost(node)),
                ks_rank_seconds(page, ks_cost(node)), ks_count(node->is.calls),
                ks_seconds(ks_ratio(ks_cost(node), node->is.calls)), ks_seconds(node->is.max));
  }
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  free(outline.rows.at);
}

static ks_figure bandwidth(const ks_direction *direction) {
  ks_figure figure = KS_BLANK;
  if (direction->cost > 0)
    snprintf(figure.text, sizeof figure.text, "%.20s/s",
             ks_bytes(direction->bytes / direction->cost).text);
  return figure;
}

static void put_copies(ks_page *page) {
  static const ks_column columns[] = {{"share", 2}, {"total", 0}, {"calls", 1},
                                      {"bytes", 0}, {"rate", 3},  {0}};
  ks_directions directions = ks_copy_directions(page->profile);
  ks_grid grid = {.title = "Copies", .columns = columns};
  KS_EACH (direction, directions) {
    const char *name =
        ks_format("%s -> %s", direction->is_fill ? "scalar fill" : direction->from_space,
                  direction->to_space);
    KS_GRID_ROW(&grid, ((ks_grid_row){0, ks_printable(name), ""}),
                ks_run_share(page, direction->cost), ks_rank_seconds(page, direction->cost),
                ks_count(direction->calls), ks_bytes(direction->bytes), bandwidth(direction));
  }
  if (directions.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  free(directions.at);
}

// Marks and DualView events take no time, so no threshold would let them into the tree.
static void put_instants(ks_page *page, const ks_profile *flat) {
  ks_strings items = {0};
  size_t count = 0;
  KS_EACH (node, flat->nodes)
    if (ks_is_instant(node->kind) && count++ < MOST_INSTANTS)
      KS_APPEND(items, ks_format("%s [%s] x%s", ks_name_of(&page->names, node), node->kind_name,
                                 ks_count(node->is.calls).text));
  if (count > MOST_INSTANTS) KS_APPEND(items, ks_format("%zu more", count - MOST_INSTANTS));
  if (count) ks_page_say(page, KS_FAINT, "  Events: %s", ks_join(&items, ", "));
  free(items.at);
}

void ks_report_text(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_page page = ks_page_open(out, profile, style);
  ks_profile flat = ks_flattened(profile);
  ks_put_heading(&page);
  ks_put_tree(&page, profile, "Call tree", false);
  put_instants(&page, &flat);
  put_top_kernels(&page, &flat);
  put_copies(&page);
  ks_put_memory(&page);
  ks_put_warnings(&page);
  ks_profile_free(&flat);
  ks_page_close(&page);
}
