// Two sets of runs side by side, for people.
#include "report/diff.h"

#include "base/intern.h"
#include "base/printable.h"
#include "report/gpu.h"
#include "report/markdown.h"
#include "report/parts.h"

#include <math.h>
#include <stdio.h>

enum { MOST_DETAILS = 5, LONGEST_VALUE = 100, MOST_SETUP_LINES = 12 };
#define NOTABLE_DETAIL 0.005 // of the run

static ks_figure signed_figure(double difference, ks_figure (*format)(double)) {
  ks_figure figure;
  snprintf(figure.text, sizeof figure.text, "%s%.30s",
           difference > 0   ? "+"
           : difference < 0 ? "-"
                            : "",
           format(fabs(difference)).text);
  return figure;
}

static ks_figure ratio_figure(double ratio, const char *unit) {
  ks_figure figure = KS_BLANK;
  if (ratio > 0)
    snprintf(figure.text, sizeof figure.text,
             ratio > 100   ? "%.0f%s"
             : ratio < 0.1 ? "%.2g%s"
                           : "%.2f%s",
             ratio, unit);
  return figure;
}

static ks_figure interval_figure(ks_estimate ratio) {
  ks_figure figure = KS_BLANK;
  if (ratio.value > 0)
    snprintf(figure.text, sizeof figure.text, "%.12s-%.12s", ratio_figure(ratio.low, "").text,
             ratio_figure(ratio.high, "").text);
  return figure;
}

static ks_figure calls_of(const ks_change *change) {
  double calls = ks_named_side(change)->calls;
  ks_figure figure = calls > 0 ? ks_count(calls) : KS_BLANK;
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

static const ks_column change_columns[] = {
    {"before", 1},   {"after", 0},   {"change", 3}, {"ratio", 0},
    {"interval", 2}, {"verdict", 0}, {"calls", 4},  {0}};

static void add_figures(ks_grid *grid, ks_grid_row row, const ks_change *change) {
  const ks_side *before = &change->before, *after = &change->after;
  KS_GRID_ROW(grid, row, before->name ? ks_seconds(before->cost) : KS_BLANK,
              after->name ? ks_seconds(after->cost) : KS_BLANK,
              signed_figure(ks_difference(change), ks_seconds),
              ratio_figure(change->ratio.value, "x"), interval_figure(change->ratio),
              ks_word(ks_verdict_name(change->verdict)), calls_of(change));
}

static void add_row(ks_grid *grid, const ks_change *change) {
  const ks_side *before = &change->before, *after = &change->after;
  const char *name = with_kind(ks_named_side(change)), *note = "";
  if (change->is_loose && strcmp(name, with_kind(before)) != 0)
    note = ks_format(" (was %s)", before->name == after->name ? before->kind : with_kind(before));
  add_figures(grid, (ks_grid_row){0, ks_format("%s%s", change->is_loose ? "~ " : "", name), note},
              change);
}

static const char *shown_value(const ks_page *page, const char *value) {
  return !*value ? "none" : page->style->full_names ? value : ks_text_elided(value, LONGEST_VALUE);
}

void ks_put_diff_setup(ks_page *page, const ks_diff *diff) {
  size_t shown =
      page->style->is_brief ? KS_MIN(diff->setup.count, MOST_SETUP_LINES) : diff->setup.count;
  if (shown) {
    ks_page_gap(page);
    ks_page_say(page, KS_STRONG, "What differs");
  } else if (diff->before->origin.count && diff->after->origin.count) {
    ks_page_say(page, KS_FAINT,
                "The build, the command, the settings and the machine are the same.");
  }
  for (const ks_setup_change *fact = diff->setup.at; shown && fact < diff->setup.at + shown; fact++)
    ks_page_say(page, KS_PLAIN, "  %s: %s -> %s", fact->key, shown_value(page, fact->before),
                shown_value(page, fact->after));
  if (shown < diff->setup.count)
    ks_page_say(page, KS_FAINT, "  and %zu more; --rows 0 shows all", diff->setup.count - shown);
}

void ks_put_diff_account(ks_page *page, const ks_diff *diff) {
  ks_grid grid = {.title = "Account", .columns = change_columns};
  double run = fmin(diff->whole.before.cost, diff->whole.after.cost);
  double least = page->style->threshold / 100 * run;
  size_t details = 0;
  KS_EACH (change, diff->account) {
    bool is_part = ks_is_account_part(change);
    details = is_part ? 0 : details + 1;
    bool is_minor = !is_part && page->style->is_brief &&
                    (details > MOST_DETAILS || fabs(ks_difference(change)) < NOTABLE_DETAIL * run);
    if (!is_minor && fmax(change->before.cost, change->after.cost) >= least)
      add_figures(&grid, (ks_grid_row){is_part ? 0 : KS_GUTTER, ks_named_side(change)->name, ""},
                  change);
  }
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
}

static void put_changes(ks_page *page, const ks_diff *diff) {
  ks_grid grid = {.title = "Label", .columns = change_columns};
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
              ratio_figure(ks_ratio(change.after, change.before), "x"));
}

static void put_memory(ks_page *page, const ks_diff *diff) {
  static const ks_column columns[] = {
      {"before", 0}, {"after", 0}, {"change", 1}, {"ratio", 0}, {0}};
  ks_grid grid = {.title = "Peak memory", .columns = columns};
  KS_EACH (change, diff->memory) add_memory_row(&grid, *change);
  if (diff->process.before > 0 && diff->process.after > 0) add_memory_row(&grid, diff->process);
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
}

static void put_side(ks_page like, const ks_profile *median, const char *lead, size_t runs) {
  ks_page page = ks_page_open(like.out, median, like.style);
  page.typesetter = like.typesetter;
  ks_put_run_in_brief(&page, runs > 1 ? ks_format("%s %zu runs of", lead, runs) : lead);
  ks_page_close(&page);
}

static void put_diff(ks_buffer *out, const ks_diff *diff, const ks_style *style,
                     const ks_typesetter *typesetter) {
  ks_page page = ks_page_open(out, diff->after, style);
  page.typesetter = typesetter;
  put_side(page, diff->before, "Before:", diff->runs.count_before);
  put_side(page, diff->after, "After: ", diff->runs.count - diff->runs.count_before);
  ks_put_diff_setup(&page, diff);
  ks_put_diff_conclusion(&page, diff);
  ks_put_diff_account(&page, diff);
  put_changes(&page, diff);
  ks_put_gpu_changes(&page, diff);
  put_memory(&page, diff);
  ks_page_close(&page);
}

void ks_report_diff(ks_buffer *out, const ks_diff *diff, const ks_style *style) {
  put_diff(out, diff, style, NULL);
}

void ks_report_diff_markdown(ks_buffer *out, const ks_diff *diff, const ks_style *style) {
  put_diff(out, diff, style, &ks_markdown);
}
