// The default report: everything that matters, on one screen.
#include "report/parts.h"

#include "analysis/account.h"
#include "analysis/copies.h"
#include "analysis/cost.h"
#include "analysis/invert.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "report/gpu.h"

#include <stdio.h>

enum { TOP_KERNELS = 5, MOST_INSTANTS = 4, BRIEF_TREE_ROWS = 10 };

static void note_name(const ks_node *node, void *names) {
  ks_map_at(names, (ks_key){.first = node->name});
}

static void put_top_kernels(ks_page *page, const ks_profile *flat) {
  static const ks_column columns[] = {{"share", 0}, {"total", 0}, {"calls", 1},
                                      {"mean", 2},  {"max", 3},   {0}};
  ks_outline outline = ks_outline_of(flat, page->style->threshold, 0);
  ks_grid grid = {.title = "Top kernels", .columns = columns};
  ks_map outer = {0}; // a GPU kernel beneath a label would be listed twice
  ks_each_outer_kernel(page->profile, note_name, &outer);
  KS_EACH (row, outline.rows) {
    const ks_node *node = row->node;
    bool is_foreign =
        node->kind == KS_GPU_KERNEL && ks_map_find(&outer, (ks_key){.first = node->name});
    if (!(ks_is_kernel(node->kind) || is_foreign) || grid.rows.count == TOP_KERNELS) continue;
    KS_GRID_ROW(&grid, ks_row_for(page, node, 0), ks_run_share(page, ks_cost(node)),
                ks_rank_seconds(page, ks_cost(node)), ks_count(node->is.calls),
                ks_seconds(ks_mean_cost(node)), ks_longest_cell(node));
  }
  ks_map_free(&outer);
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  free(outline.rows.at);
}

static void add_copy_row(ks_page *page, ks_grid *grid, const char *name, double calls, double bytes,
                         double cost) {
  ks_figure rate = KS_BLANK;
  if (cost > 0) snprintf(rate.text, sizeof rate.text, "%.20s/s", ks_bytes(bytes / cost).text);
  KS_GRID_ROW(grid, ((ks_grid_row){0, ks_printable(name), ""}), ks_run_share(page, cost),
              ks_rank_seconds(page, cost), ks_count(calls), ks_bytes(bytes), rate);
}

static void put_copies(ks_page *page, const ks_profile *flat) {
  static const ks_column columns[] = {{"share", 2}, {"total", 0}, {"calls", 1},
                                      {"bytes", 0}, {"rate", 3},  {0}};
  ks_directions directions = ks_copy_directions(page->profile);
  ks_grid grid = {.title = "Copies", .columns = columns};
  KS_EACH (way, directions) add_copy_row(page, &grid, way->name, way->calls, way->bytes, way->cost);
  KS_EACH (node, flat->nodes)
    if (node->kind == KS_GPU_COPY)
      add_copy_row(page, &grid, ks_format("as the GPU saw it: %s", node->name), node->is.calls,
                   node->is.bytes, ks_cost(node));
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  free(directions.at);
}

// Marks and DualView events take no time, so no threshold would let them into the tree.
static void put_instants(ks_page *page, const ks_profile *flat) {
  ks_strings items = {0};
  size_t count = 0;
  KS_EACH (node, flat->nodes)
    if (ks_kind_is(node->kind, KS_IS_INSTANT) && count++ < MOST_INSTANTS)
      KS_APPEND(items, ks_format("%s [%s] x%s", ks_name_of(&page->names, node), node->kind_name,
                                 ks_count(node->is.calls).text));
  if (count > MOST_INSTANTS) KS_APPEND(items, ks_format("%zu more", count - MOST_INSTANTS));
  if (count) ks_page_say(page, KS_FAINT, "  Events: %s", ks_join(&items, ", "));
  free(items.at);
}

static void put_tree_and_memory(ks_page *page, const ks_profile *flat) {
  ks_put_tree(page, page->profile, "Call tree", false);
  put_instants(page, flat);
  put_top_kernels(page, flat);
  put_copies(page, flat);
  ks_put_measures(page, page->profile);
  ks_put_tuning(page);
  ks_put_memory(page);
}

// A flat list would only repeat the costliest things.
static bool has_structure(const ks_profile *profile) {
  KS_EACH (node, profile->nodes)
    if (ks_kinds[node->kind].part == KS_PART_HOST && !ks_kind_is(node->kind, KS_IS_WORK) &&
        node->is.time > 0.05 * profile->run.elapsed_sum)
      return true;
  return false;
}

static void put_in_brief(ks_page *page, const ks_profile *flat) {
  ks_style shorter = *page->style;
  const ks_style *asked = page->style;
  shorter.rows = BRIEF_TREE_ROWS;
  page->style = &shorter;
  if (has_structure(page->profile)) ks_put_tree(page, page->profile, "Call tree", false);
  page->style = asked;
  put_instants(page, flat);
  ks_put_measures(page, page->profile);
  ks_put_tuning(page);
  ks_put_memory_in_brief(page);
}

static void put_report(ks_buffer *out, const ks_profile *profile, const ks_style *style,
                       bool has_account) {
  ks_page page = ks_page_open(out, profile, style);
  ks_profile flat = ks_flattened(profile);
  ks_put_heading(&page);
  if (has_account) {
    ks_put_account(&page);
    ks_put_efficiency_in_brief(&page);
    ks_put_costliest(&page);
    ks_put_changes(&page);
  }
  if (has_account && style->is_brief)
    put_in_brief(&page, &flat);
  else
    put_tree_and_memory(&page, &flat);
  ks_put_gpu_account(&page);
  ks_put_gpu_details(&page);
  ks_put_steps(&page);
  ks_put_warnings(&page);
  ks_put_findings(&page);
  ks_profile_free(&flat);
  ks_page_close(&page);
}

void ks_report_text(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  put_report(out, profile, style, ks_was_sampled(profile));
}

void ks_report_tree(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  put_report(out, profile, style, false);
}
