// The costliest kernels, copies, calls and functions, each with its lines.
#include "report/parts.h"

#include "analysis/costliest.h"
#include "base/intern.h"
#include "base/text.h"

enum { USUAL_ROWS = 10, MOST_LINES = 3 };
// Only so costly a row gets further lines, and only for so much of itself.
#define DETAILED_SHARE 0.05

static void add_detail(ks_grid *grid, const char *lead, const ks_hot_spots *spots) {
  ks_strings items = {0};
  for (size_t i = 0; i < KS_MIN(spots->count, MOST_LINES) && spots->at[i].seconds >= DETAILED_SHARE;
       i++) {
    const ks_hot_spot *spot = &spots->at[i];
    bool is_in_same_file =
        i > 0 && *spot->line.file && spot->line.line && spot->line.file == spot[-1].line.file;
    KS_APPEND(items, ks_format("%.0f%% %s%s", 100 * spot->seconds,
                               is_in_same_file ? ks_format("line %d", spot->line.line)
                                               : ks_line_text(spot->line),
                               spot->callee ? ks_format(" (%s)", spot->callee) : ""));
  }
  if (items.count)
    KS_GRID_ROW(grid, ((ks_grid_row){2, "", ks_format("%s %s", lead, ks_join(&items, ", "))}),
                KS_BLANK, KS_BLANK, KS_BLANK, KS_BLANK);
  free(items.at);
}

static void add_label(ks_page *page, ks_grid *grid, const ks_costly *label, double whole) {
  const ks_profile *profile = page->profile;
  ks_hot_spots sites = ks_call_sites_of(profile, label->node);
  ks_grid_row row = ks_row_for(page, label->node, 0);
  bool is_split = sites.count > 1 && sites.at[1].seconds >= DETAILED_SHARE;
  if (sites.count && !is_split)
    row.note = ks_format("%s %s", row.note, ks_line_text(sites.at[0].line));
  KS_GRID_ROW(grid, row, ks_percent(label->seconds, whole), ks_seconds(label->seconds),
              ks_count(label->calls),
              ks_seconds(ks_ratio(label->seconds * profile->ranks.count, label->calls)));
  if (is_split) add_detail(grid, "called from", &sites);
  free(sites.at);
  if (label->seconds < DETAILED_SHARE * whole ||
      ks_kinds[label->node->kind].part != KS_PART_KERNELS || ks_costs_device_time(label->node))
    return;
  ks_hot_spots lines = ks_hot_lines_of(profile, label->node);
  add_detail(grid, "hot lines:", &lines);
  free(lines.at);
}

static void add_function(const ks_profile *profile, ks_grid *grid, const ks_costly *one,
                         double whole) {
  const ks_hot_spot *function = &one->function;
  const char *note =
      ks_format(" [%s]%s%s", one->is_blocked ? "blocked" : "host",
                *function->line.file ? ks_format(" %s", ks_line_text(function->line)) : "",
                function->callee ? ks_format(" (%s)", function->callee) : "");
  KS_GRID_ROW(grid, ((ks_grid_row){0, function->line.function, note}),
              ks_percent(one->seconds, whole), ks_seconds(one->seconds), KS_BLANK, KS_BLANK);
  if (one->is_blocked || one->seconds < DETAILED_SHARE * whole) return;
  ks_hot_spots lines = ks_lines_of_function(profile, function->line.function),
               inside = ks_functions_inside(profile, function->line.function);
  if (lines.count > 1 && lines.at[1].seconds >= DETAILED_SHARE)
    add_detail(grid, "hot lines:", &lines);
  KS_EACH (spot, inside) spot->line.file = ""; // by name, since these lines are not the user's
  add_detail(grid, "inside:", &inside);
  free(lines.at);
  free(inside.at);
}

void ks_put_costliest(ks_page *page) {
  static const ks_column columns[] = {{"share", 0}, {"time", 0}, {"calls", 1}, {"mean", 2}, {0}};
  const ks_profile *profile = page->profile;
  double whole = profile->run.elapsed_sum / profile->ranks.count, rest = 0;
  ks_costliest all = ks_costliest_of(profile);
  ks_grid grid = {.title = profile->run.device_span > 0
                               ? "Costliest, with GPU work at its time on the GPU"
                               : "Costliest",
                  .columns = columns};
  size_t shown = 0, most = page->style->is_brief ? USUAL_ROWS
                           : page->style->rows   ? page->style->rows
                                                 : SIZE_MAX;
  KS_EACH (one, all) {
    if (shown == most || one->seconds < page->style->threshold / 100 * whole) {
      rest += one->seconds;
      continue;
    }
    if (one->node)
      add_label(page, &grid, one, whole);
    else
      add_function(profile, &grid, one, whole);
    shown++;
  }
  if (shown < all.count)
    KS_GRID_ROW(&grid,
                ((ks_grid_row){0, "",
                               ks_format("(%zu more; see --format functions, tree or flat)",
                                         all.count - shown)}),
                ks_percent(rest, whole), ks_seconds(rest), KS_BLANK, KS_BLANK);
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  free(all.at);
}
