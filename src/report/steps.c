// The figures of one step.
#include "report/parts.h"

#include "analysis/tally.h"
#include "base/intern.h"
#include "base/printable.h"

#include <math.h>

enum { STEPS_BETWEEN_RARE_CALLS = 10 };

static ks_figure each(double count, double steps) {
  return ks_amount(round(10 * count / steps) / 10, "");
}

static void add_step_row(ks_grid *grid, const char *name, ks_tally tally, double steps) {
  KS_GRID_ROW(grid, ((ks_grid_row){0, name, ""}), ks_seconds(tally.cost / steps),
              each(tally.kernels, steps), each(tally.copies, steps), ks_bytes(tally.bytes / steps),
              each(tally.fences, steps), each(tally.allocations, steps));
}

// What is called too rarely to belong to the steps is taken for set-up.
void ks_put_steps(ks_page *page) {
  static const ks_column columns[] = {{"time", 1},  {"kernels", 0}, {"copies", 0},
                                      {"bytes", 2}, {"fences", 0},  {"allocations", 0},
                                      {0}};
  const ks_profile *profile = page->profile;
  const char *label = page->style->per;
  if (!label || !*label) return;
  ks_error error;
  bool *is_step = ks_nodes_at(&page->names, label, &error);
  ks_page_gap(page);
  if (!is_step) {
    ks_page_say(page, KS_ALARM, "--per: %s", ks_printable(error.text));
    return;
  }
  ks_tally inside = ks_tally_of(profile, is_step, 0);
  double steps = fmax(inside.calls, 1), own_steps = steps / profile->ranks.count;
  ks_grid grid = {.title = ks_format("Each of %s steps", ks_count(own_steps).text),
                  .columns = columns};
  add_step_row(&grid, "the run, without its set-up",
               ks_tally_of(profile, NULL, steps / STEPS_BETWEEN_RARE_CALLS), steps);
  if (inside.kernels + inside.copies + inside.fences > inside.calls)
    add_step_row(&grid, ks_format("inside %s", ks_printable(label)), inside, steps);
  ks_page_put_grid(page, &grid);
  free(is_step);
}
