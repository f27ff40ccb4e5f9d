// A study for people: its heading, what varies, and each series.
#include "report/study/parts.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

enum { MOST_LEFT_OUT = 5, MOST_SERIES = 12, BRIEF_NAME = 16 };

const char *ks_study_title(const ks_study *study) {
  if (study->kind == KS_HISTORY)
    return ks_format("History of %s by %s", study->program, study->axis);
  if (study->kind == KS_SWEEP) return ks_format("Times of %s by %s", study->program, study->axis);
  return ks_format("%s scaling of %s", study->kind == KS_WEAK_SCALING ? "Weak" : "Strong",
                   study->program);
}

const char *ks_brief_name(const ks_study *study, const ks_study_point *point) {
  ks_strings values = {0};
  bool are_gpus_obvious =
      point->typical->gpus == 0 || point->typical->gpus == point->typical->ranks;
  KS_EACH (factor, study->factors)
    if (factor->role == KS_IS_AXIS &&
        !(values.count && factor->key == ks_intern("GPUs") && are_gpus_obvious))
      KS_APPEND(values, ks_shown_value(factor, point->runs.at[0]));
  const char *name = values.count ? ks_join(&values, "x") : point->name;
  free(values.at);
  return ks_text_elided(name, BRIEF_NAME);
}

ks_figure ks_spread_cell(ks_typical seconds, size_t repeats) {
  return repeats > 1 && seconds.median > 0 ? ks_percent(seconds.spread, seconds.median) : KS_BLANK;
}

ks_figure ks_times_cell(double ratio) {
  ks_figure figure = KS_BLANK;
  if (ratio > 0)
    snprintf(figure.text, sizeof figure.text,
             ratio >= 99.5 ? "%.0fx"
             : ratio < 0.1 ? "%.2gx"
                           : "%.2fx",
             fmin(ratio, 1e20));
  return figure;
}

ks_figure ks_change_cell(double before, double after) {
  if (before == 0 || after == 0) return ks_word(before == after ? "" : after > 0 ? "new" : "gone");
  if (after > 10 * before) return ks_times_cell(after / before);
  ks_figure figure;
  snprintf(figure.text, sizeof figure.text, "%+.0f%%", round(100 * (after / before - 1)) + 0.0);
  return figure;
}

ks_grid_row ks_row_of_label(const ks_study_label *label) {
  return (ks_grid_row){
      0, ks_format("%s%s", label->is_loose ? "~ " : "", ks_label_text(label)),
      label->site.function && *label->site.file ? ks_format(" %s", ks_line_text(label->site)) : ""};
}

typedef struct {
  const ks_study_label *label;
  double share;
} ranked;

static int by_share(const void *a, const void *b) {
  const ranked *left = a, *right = b;
  int order = ks_descending(left->share, right->share);
  return order ? order : (left->label > right->label) - (left->label < right->label);
}

ks_label_list ks_labels_to_show(const ks_study_page *page, const ks_study_series *series,
                                size_t *hidden) {
  const ks_study *study = page->study;
  const ks_study_point *ends[] = {series->points.at, series->points.at + series->points.count - 1};
  KS_ARRAY(ranked) all = {0};
  for (size_t row = 0; row < study->labels.count; row++) {
    double share = 0, seconds = 0;
    for (size_t i = 0; i < KS_COUNT(ends); i++) {
      share += ks_ratio(ends[i]->labels[row].seconds.median, ends[i]->seconds.median);
      seconds = fmax(seconds, ends[i]->labels[row].seconds.median);
    }
    bool is_few_samples = study->labels.at[row].kind == KS_FUNCTION &&
                          seconds < 2 * ks_sampling_error(seconds, study->sample_period);
    if (ks_is_label_shown(series, row, page->page.style) &&
        !(is_few_samples && page->page.style->is_brief))
      KS_APPEND(all, (ranked){&study->labels.at[row], share});
  }
  KS_SORT(all, by_share);
  ks_label_list shown = {0};
  KS_EACH (one, all)
    if (!page->page.style->rows || shown.count < page->page.style->rows)
      KS_APPEND(shown, one->label);
  *hidden = all.count - shown.count;
  free(all.at);
  return shown;
}

void ks_put_hidden_labels(ks_study_page *page, const ks_label_list *shown, size_t hidden) {
  bool is_any_loose = false;
  KS_EACH (label, *shown) is_any_loose |= (*label)->is_loose;
  if (is_any_loose)
    ks_page_say(&page->page, KS_FAINT, "  ~ the labels differ, and were matched by their likeness");
  if (hidden)
    ks_page_say(&page->page, KS_FAINT, "  %zu more label%s; --rows 0 shows all", hidden,
                ks_plural((double)hidden));
}

void ks_put_plots(ks_study_page *page, const ks_study_series *series) {
  if (page->put_plots) page->put_plots(page, series);
}

static const char *role_text(const ks_study *study, const ks_factor *factor) {
  switch (factor->role) {
    case KS_SPLITS_SERIES: return "; a series for each";
    case KS_FOLLOWS_SERIES: return "; goes with the series";
    case KS_FOLLOWS_AXIS: return ks_format("; goes with the %s", study->axis);
    case KS_IS_IGNORED: return "; ignored";
    default: return "";
  }
}

static void put_factors(ks_study_page *page) {
  const ks_study *study = page->study;
  double first = INFINITY, last = 0;
  KS_EACH (run, study->runs)
    if (run->date > 0) first = fmin(first, run->date), last = fmax(last, run->date);
  for (ks_factor_role role = KS_IS_AXIS; role <= KS_IS_IGNORED; role++)
    KS_EACH (factor, study->factors)
      if (factor->role == role)
        ks_page_say(&page->page, role <= KS_SPLITS_SERIES ? KS_PLAIN : KS_FAINT, "  %s: %s%s",
                    factor->name, ks_values_text(study, factor), role_text(study, factor));
  if (last > 0)
    ks_page_say(&page->page, KS_FAINT, "  run %s UTC",
                ks_date_text(first) == ks_date_text(last)
                    ? ks_date_text(last)
                    : ks_format("from %s to %s", ks_date_text(first), ks_date_text(last)));
}

static void put_cautions(ks_study_page *page) {
  const ks_study *study = page->study;
  if (study->left_out.count + study->notes.count) ks_page_gap(&page->page);
  for (size_t i = 0; i < KS_MIN(study->left_out.count, MOST_LEFT_OUT); i++)
    ks_page_say(&page->page, KS_ALARM, "%s is left out, since %s.",
                ks_printable(ks_path_shown(study->left_out.at[i].path)),
                ks_printable(study->left_out.at[i].reason));
  if (study->left_out.count > MOST_LEFT_OUT)
    ks_page_say(&page->page, KS_ALARM, "%zu more are left out; --format json lists them.",
                study->left_out.count - MOST_LEFT_OUT);
  KS_EACH (note, study->notes) ks_page_say(&page->page, KS_ALARM, "%s", *note);
}

// A series of one point shows nothing by itself, so all such share one table.
static void put_lone_points(ks_study_page *page) {
  static const ks_column columns[] = {{"time", 0}, {"spread", 1}, {"runs", 2}, {0}};
  const ks_study *study = page->study;
  size_t count = 0, most = page->page.style->rows;
  ks_grid grid = {.title = "With nothing to compare", .columns = columns};
  KS_EACH (series, study->series) {
    const ks_study_point *point = series->points.at;
    if (series->points.count > 1 || series->can_show_changes || (count++ >= most && most)) continue;
    KS_GRID_ROW(&grid, ((ks_grid_row){0, ks_format("%s, %s", series->name, point->name), ""}),
                ks_seconds(point->seconds.median),
                ks_spread_cell(point->seconds, point->runs.count),
                ks_count((double)point->runs.count));
  }
  if (count) ks_page_gap(&page->page);
  ks_page_put_grid(&page->page, &grid);
  if (count)
    ks_page_say(
        &page->page, KS_FAINT,
        "  %zu series with one point. If a difference does not matter, name it in --ignore.",
        count);
}

void ks_put_study(ks_study_page *page) {
  const ks_study *study = page->study;
  size_t count = 0;
  put_factors(page);
  put_cautions(page);
  ks_put_plots(page, NULL);
  KS_EACH (series, study->series) {
    if (series->points.count == 1 && !series->can_show_changes) continue;
    if (count++ >= MOST_SERIES && page->page.style->is_brief) continue;
    if (*series->name) ks_page_gap(&page->page);
    if (*series->name) ks_page_say(&page->page, KS_STRONG, KS_SERIES_MARK "%s", series->name);
    (study->kind == KS_HISTORY ? ks_put_history : ks_put_scaling)(page, series);
  }
  if (count > MOST_SERIES && page->page.style->is_brief)
    ks_page_say(&page->page, KS_FAINT, "%zu more series; --rows shows all", count - MOST_SERIES);
  put_lone_points(page);
}

void ks_study_text(ks_buffer *out, const ks_study *study, const ks_style *style) {
  ks_study_page page = {{.out = out, .style = style}, study, NULL};
  ks_page_say(&page.page, KS_STRONG, "%s, from %zu runs", ks_study_title(study), study->runs.count);
  ks_put_study(&page);
  ks_page_close(&page.page);
}
