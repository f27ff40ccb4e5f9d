// Two runs side by side.
#include "report/diff.h"

#include "base/intern.h"
#include "report/gpu.h"
#include "report/parts.h"

#include <math.h>
#include <stdio.h>

static ks_figure signed_figure(double difference, ks_figure (*format)(double)) {
  ks_figure figure;
  snprintf(figure.text, sizeof figure.text, "%s%.30s",
           difference > 0   ? "+"
           : difference < 0 ? "-"
                            : "",
           format(fabs(difference)).text);
  return figure;
}

static ks_figure ratio_of(double after, double before) {
  ks_figure figure = KS_BLANK;
  if (after > 0 && before > 0)
    snprintf(figure.text, sizeof figure.text,
             after > 100 * before  ? "%.0fx"
             : 10 * after < before ? "%.2gx"
                                   : "%.2fx",
             after / before);
  return figure;
}

static ks_figure calls_of(const ks_change *change) {
  ks_figure figure = ks_count((change->after.name ? change->after : change->before).calls);
  if (change->before.name && change->after.name &&
      fabs(change->after.calls - change->before.calls) >= 0.5)
    snprintf(figure.text, sizeof figure.text, "%.12s -> %.12s", ks_count(change->before.calls).text,
             ks_count(change->after.calls).text);
  return figure;
}

static const char *with_kind(const ks_side *side) {
  bool is_bare = strcmp(side->kind, "region") == 0 || strcmp(side->kind, "run") == 0;
  return is_bare ? side->name : ks_format("%s [%s]", side->name, side->kind);
}

static void add_row(ks_grid *grid, const ks_change *change) {
  const ks_side *before = &change->before, *after = &change->after;
  const char *name = with_kind(after->name ? after : before), *note = "";
  if (change->is_loose && strcmp(name, with_kind(before)) != 0)
    note = ks_format(" (was %s)", before->name == after->name ? before->kind : with_kind(before));
  KS_GRID_ROW(grid, ((ks_grid_row){0, ks_format("%s%s", change->is_loose ? "~ " : "", name), note}),
              before->name ? ks_seconds(before->cost) : KS_BLANK,
              after->name ? ks_seconds(after->cost) : KS_BLANK,
              signed_figure(after->cost - before->cost, ks_seconds),
              ratio_of(after->cost, before->cost), ks_word(ks_verdict_name(change->verdict)),
              calls_of(change));
}

static void put_changes(ks_page *page, const ks_diff *diff) {
  static const ks_column columns[] = {
      {"before", 1}, {"after", 0}, {"change", 2}, {"ratio", 0}, {"verdict", 0}, {"calls", 3}, {0}};
  ks_grid grid = {.title = "Label", .columns = columns};
  double least =
      page->style->threshold / 100 * fmin(diff->whole.before.cost, diff->whole.after.cost);
  size_t hidden = 0, loose = 0;
  add_row(&grid, &diff->whole);
  KS_EACH (change, diff->changes) {
    bool is_shown = fmax(change->before.cost, change->after.cost) >= least &&
                    (!page->style->rows || grid.rows.count <= page->style->rows);
    if (is_shown) add_row(&grid, change);
    hidden += !is_shown;
    loose += is_shown && change->is_loose;
  }
  ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  if (loose)
    ks_page_say(page, KS_FAINT, "  ~ the labels differ, and were matched by their likeness");
  if (hidden)
    ks_page_say(page, KS_FAINT, "  %zu label%s hidden; --threshold 0 shows all", hidden,
                ks_plural((double)hidden));
}

static void add_memory_row(ks_grid *grid, ks_memory_change change) {
  KS_GRID_ROW(grid, ((ks_grid_row){0, change.space, ""}), ks_bytes(change.before),
              ks_bytes(change.after), signed_figure(change.after - change.before, ks_bytes),
              ratio_of(change.after, change.before));
}

static void put_memory(ks_page *page, const ks_diff *diff) {
  static const ks_column columns[] = {
      {"before", 0}, {"after", 0}, {"change", 1}, {"ratio", 0}, {0}};
  ks_grid grid = {.title = "Peak memory", .columns = columns};
  KS_EACH (change, diff->memory) add_memory_row(&grid, *change);
  ks_memory_change process = {"the process (RSS)", diff->before->run.rss.max,
                              diff->after->run.rss.max};
  if (process.before > 0 && process.after > 0) add_memory_row(&grid, process);
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
}

void ks_report_diff(ks_buffer *out, const ks_diff *diff, const ks_style *style) {
  ks_page before = ks_page_open(out, diff->before, style),
          after = ks_page_open(out, diff->after, style);
  ks_put_run_in_brief(&before, "Before:");
  ks_put_run_in_brief(&after, "After: ");
  put_changes(&after, diff);
  ks_put_gpu_changes(&after, diff);
  put_memory(&after, diff);
  ks_page_close(&before);
  ks_page_close(&after);
}
