// One series of a history, for people.
#include "report/study/parts.h"

#include "analysis/study/steps.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

enum { MOST_POINTS_IN_BRIEF = 12, MOST_LABELS_IN_BRIEF = 8 };

static const char *path_of(const ks_digest *run) { return ks_printable(ks_path_shown(run->path)); }

static bool is_by_date(const ks_study *study) {
  KS_EACH (factor, study->factors)
    if (factor->role == KS_IS_AXIS) return false;
  return true;
}

static ks_figure calls_cell(const ks_study_change *change) {
  ks_figure figure = KS_BLANK;
  if (fabs(change->calls_after - change->calls_before) >= fmax(0.5, 0.02 * change->calls_before))
    snprintf(figure.text, sizeof figure.text, "%.12s -> %.12s", ks_count(change->calls_before).text,
             ks_count(change->calls_after).text);
  return figure;
}

// The changes from `first` on that came with the same run. Returns the next one.
static const ks_study_change *put_changes_at(ks_study_page *page, const ks_study_series *series,
                                             const ks_study_change *first) {
  static const ks_column columns[] = {
      {"before", 1}, {"after", 0}, {"change", 0}, {"calls", 2}, {0}};
  const ks_study *study = page->study;
  const ks_study_change *change = first, *end = series->changes.at + series->changes.count;
  const char *place =
      is_by_date(study)
          ? ks_format("%s, %s", path_of(first->run), ks_date_text(first->run->date))
          : ks_format("%s %s (%s, %s)", study->axis, series->points.at[first->point].name,
                      path_of(first->run), ks_date_text(first->run->date));
  ks_page_gap(&page->page);
  ks_page_say(&page->page, KS_STRONG,
              first->is_confirmed
                  ? "Changed at %s"
                  : "Different since %s, but more runs must tell whether that lasts",
              place);
  ks_grid grid = {.title = "Label", .columns = columns};
  size_t most = page->page.style->is_brief ? MOST_LABELS_IN_BRIEF : page->page.style->rows,
         count = 0;
  for (; change < end && change->run == first->run && change->is_confirmed == first->is_confirmed;
       change++)
    if (count++ < most || !most)
      KS_GRID_ROW(
          &grid, change->label ? ks_row_of_label(change->label) : ((ks_grid_row){0, "the run", ""}),
          ks_seconds(change->before), ks_seconds(change->after),
          ks_change_cell(change->before, change->after), calls_cell(change));
  size_t hidden = count - grid.rows.count;
  ks_page_put_grid(&page->page, &grid);
  ks_put_hidden_labels(page, &(ks_label_list){0}, hidden);
  if (first->also) ks_page_say(&page->page, KS_PLAIN, "  With it, %s.", first->also);
  ks_page_say(&page->page, KS_FAINT, "  For more: kscope diff %s %s",
              ks_shell_word(path_of(first->previous)), ks_shell_word(path_of(first->run)));
  return change;
}

static bool is_near_a_change(const ks_study_series *series, size_t point) {
  KS_EACH (change, series->changes)
    if (change->point == point || change->point == point + 1) return true;
  return false;
}

static const char *note_for(const ks_study_series *series, size_t point) {
  KS_EACH (change, series->changes)
    if (change->point == point) return change->is_confirmed ? "  <- changed" : "  <- different";
  return "";
}

static void put_points(ks_study_page *page, const ks_study_series *series) {
  static const ks_column columns[] = {{"date", 3}, {"time", 0}, {"spread", 1}, {"runs", 2}, {0}};
  size_t count = series->points.count, skipped = 0;
  ks_grid grid = {.title = "The run", .columns = columns};
  bool is_dated = is_by_date(page->study);
  for (size_t i = 0; i < count; i++) {
    const ks_study_point *point = &series->points.at[i];
    if (page->page.style->is_brief && count > MOST_POINTS_IN_BRIEF && i > 0 && i + 3 < count &&
        !is_near_a_change(series, i)) {
      skipped++;
      continue;
    }
    if (skipped)
      KS_GRID_ROW(&grid, ((ks_grid_row){0, "", ks_format("(%zu more)", skipped)}), KS_BLANK,
                  KS_BLANK, KS_BLANK, KS_BLANK);
    skipped = 0;
    KS_GRID_ROW(
        &grid,
        ((ks_grid_row){0, is_dated ? path_of(point->typical) : point->name, note_for(series, i)}),
        point->date > 0 ? ks_word(ks_date_text(point->date)) : KS_BLANK,
        ks_seconds(point->seconds.median), ks_spread_cell(point->seconds, point->runs.count),
        is_dated ? KS_BLANK : ks_count((double)point->runs.count));
  }
  ks_page_gap(&page->page);
  ks_page_put_grid(&page->page, &grid);
}

static void add_level(ks_grid *grid, const ks_study *study, const ks_study_series *series,
                      const ks_study_label *label) {
  size_t since = 0, changes = 0;
  KS_EACH (change, series->changes)
    if (change->label == label && change->is_confirmed) since = change->point, changes++;
  ks_values values = {0};
  for (size_t i = since; i < series->points.count; i++)
    KS_APPEND(values, ks_seconds_at(study, &series->points.at[i], label).median);
  ks_typical level = ks_typical_of(&values);
  KS_GRID_ROW(
      grid, label ? ks_row_of_label(label) : ((ks_grid_row){0, "the run", ""}),
      ks_seconds(ks_seconds_at(study, series->points.at, label).median),
      ks_seconds(ks_seconds_at(study, &series->points.at[series->points.count - 1], label).median),
      ks_seconds(level.median), ks_spread_cell(level, values.count),
      changes ? ks_count((double)changes) : KS_BLANK);
  free(values.at);
}

static void put_levels(ks_study_page *page, const ks_study_series *series) {
  static const ks_column columns[] = {{"first", 3},  {"last", 2},    {"median", 0},
                                      {"spread", 0}, {"changes", 1}, {0}};
  ks_grid grid = {.title = "Label, with the median since it last changed", .columns = columns};
  size_t hidden;
  ks_label_list labels = ks_labels_to_show(page, series, &hidden);
  add_level(&grid, page->study, series, NULL);
  KS_EACH (label, labels) add_level(&grid, page->study, series, *label);
  ks_page_gap(&page->page);
  ks_page_put_grid(&page->page, &grid);
  ks_put_hidden_labels(page, &labels, hidden);
  free(labels.at);
}

void ks_put_history(ks_study_page *page, const ks_study_series *series) {
  if (!series->changes.count || series->is_loaded) ks_page_gap(&page->page);
  if (!series->can_show_changes)
    ks_page_say(&page->page, KS_PLAIN,
                "It takes %d runs to tell a change from noise; kscope diff compares fewer.",
                KS_FEWEST_FOR_A_STEP);
  else if (!series->changes.count)
    ks_page_say(&page->page, KS_PLAIN, "Nothing changed by more than its noise.");
  if (series->is_loaded)
    ks_page_say(&page->page, KS_FAINT,
                "The runs often waited for a core. Changes leave that time out, and small ones may "
                "be hidden.");
  for (const ks_study_change *change = series->changes.at;
       change && change < series->changes.at + series->changes.count;)
    change = put_changes_at(page, series, change);
  ks_put_plots(page, series);
  put_points(page, series);
  put_levels(page, series);
}
