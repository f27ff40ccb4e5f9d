// What the tuner chose for each context, what that gains, and what the search cost.
#include "report/parts.h"

#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"

#include <math.h>

static double saving_of(const ks_tuning *tuning) {
  return tuning->has_goal
             ? 0
             : (tuning->default_cost - tuning->tuned_cost) / tuning->ranks * tuning->requests;
}

static int by_saving(const void *a, const void *b) {
  return ks_descending(saving_of(*(const ks_tuning *const *)a),
                       saving_of(*(const ks_tuning *const *)b));
}

static ks_figure cost_cell(const ks_tuning *tuning, double sum) {
  return sum == 0 && (!tuning->has_goal || tuning->failures)
             ? KS_BLANK
             : ks_amount(sum / tuning->ranks, tuning->has_goal ? "" : "s");
}

// Kokkos's own inputs repeat what the outputs' names say.
static const char *shown_context(const char *context) {
  const char *inputs_end = strstr(context, "]:"), *type = strstr(context, ",kokkos.kernel_type:");
  bool is_plain =
      inputs_end && (inputs_end == context + 1 ||
                     (ks_starts_with(context, "[kokkos.kernel_name:") && type &&
                      !memchr(type + 1, ',', (size_t)KS_MAX(inputs_end - type - 1, 0))));
  return ks_printable(is_plain ? inputs_end + 2 : context);
}

static void add_row(ks_page *page, ks_grid *grid, const ks_tuning *tuning) {
  bool is_timed = !tuning->has_goal && tuning->tuned_cost > 0;
  double extra = tuning->seconds - tuning->trials * tuning->tuned_cost / tuning->ranks;
  const char *note = tuning->unsettled       ? " (still searching)"
                     : !tuning->trials       ? " (from the cache)"
                     : tuning->keeps_default ? " (the default)"
                                             : "";
  if (tuning->ranks < page->profile->ranks.count)
    note = ks_format("%s on %.0f rank%s", note, tuning->ranks, ks_plural(tuning->ranks));
  ks_figure gain = KS_BLANK;
  if (is_timed && tuning->default_cost > 0)
    gain = ks_amount(round(100 * tuning->default_cost / tuning->tuned_cost) / 100, "");
  KS_GRID_ROW(
      grid,
      ((ks_grid_row){
          0, ks_format("%s = %s", shown_context(tuning->context), ks_printable(tuning->choice)),
          note}),
      cost_cell(tuning, tuning->default_cost), cost_cell(tuning, tuning->tuned_cost), gain,
      ks_count(tuning->requests), ks_count(tuning->trials),
      tuning->failures ? ks_count(tuning->failures) : KS_BLANK,
      is_timed && tuning->trials ? ks_seconds(fmax(extra, 0) / tuning->ranks) : KS_BLANK);
}

void ks_put_tuning(ks_page *page) {
  static const ks_column columns[] = {
      {"default", 0}, {"tuned", 0},  {"speedup", 3},     {"calls", 4},
      {"trials", 2},  {"failed", 1}, {"search cost", 1}, {0}};
  KS_ARRAY(const ks_tuning *) sorted = {0};
  KS_EACH (tuning, page->profile->tunings) KS_APPEND(sorted, tuning);
  KS_SORT(sorted, by_saving);
  size_t shown = page->style->rows ? KS_MIN(sorted.count, page->style->rows) : sorted.count;
  ks_grid grid = {.title = "Tuning", .columns = columns};
  for (size_t i = 0; i < shown; i++) add_row(page, &grid, sorted.at[i]);
  if (shown) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  if (shown < sorted.count)
    ks_page_say(page, KS_FAINT, "  %zu more; --format tuning shows all", sorted.count - shown);
  free(sorted.at);
}

void ks_report_tuning(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_page page = ks_page_open(out, profile, style);
  ks_put_tuning(&page);
  ks_put_warnings(&page);
  ks_page_close(&page);
}
