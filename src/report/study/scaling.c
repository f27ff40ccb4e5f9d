// One series of a scaling study or of a sweep, for people.
#include "report/study/parts.h"

#include "base/intern.h"

#include <math.h>
#include <stdio.h>

#define FAIR_EFFICIENCY 0.7

enum { MOST_COLUMNS = 8, MOST_LIMITS_IN_BRIEF = 5 };

static ks_figure efficiency_cell(double efficiency) {
  ks_figure figure = KS_BLANK;
  if (efficiency > 0)
    snprintf(figure.text, sizeof figure.text, "%.0f%%", fmin(100 * efficiency, 1e20));
  return figure;
}

static double efficiency_of(const ks_study_series *series, const ks_study_point *point) {
  return ks_scaling_efficiency(point, series->points.at->seconds.median, point->seconds.median);
}

static void put_points(ks_study_page *page, const ks_study_series *series) {
  const ks_study *study = page->study;
  const ks_column columns[] = {{"time", 0},       {"spread", 1},
                               {"runs", 2},       {ks_is_scaling(study) ? "speed-up" : "ratio", 0},
                               {"efficiency", 0}, {0}};
  ks_grid grid = {.title = "The run", .columns = columns};
  double first = series->points.at->seconds.median;
  KS_EACH (point, series->points) {
    double seconds = point->seconds.median;
    KS_GRID_ROW(
        &grid, ((ks_grid_row){0, point->name, ""}), ks_seconds(seconds),
        ks_spread_cell(point->seconds, point->runs.count), ks_count((double)point->runs.count),
        ks_times_cell(ks_is_scaling(study) ? ks_speedup(study, series, point, first, seconds)
                                           : seconds / first),
        ks_is_scaling(study) ? efficiency_cell(efficiency_of(series, point)) : KS_BLANK);
  }
  ks_page_gap(&page->page);
  ks_page_put_grid(&page->page, &grid);
}

// A power law means nothing if another input changes along with the number.
static bool is_all_numbers(const ks_study *study) {
  KS_EACH (factor, study->factors)
    if (factor->role == KS_FOLLOWS_AXIS && factor->topic <= KS_OF_TAG &&
        !ks_is_numeric(study, factor))
      return false;
  return true;
}

static void put_verdict(ks_study_page *page, const ks_study_series *series) {
  const ks_study_point *first = series->points.at, *last = first + series->points.count - 1,
                       *fastest = first, *fair = first;
  KS_EACH (point, series->points) {
    if (point->seconds.median < fastest->seconds.median) fastest = point;
    if (efficiency_of(series, point) >= FAIR_EFFICIENCY) fair = point;
  }
  bool has_dip = false;
  for (const ks_study_point *point = first; point->units < fair->units; point++)
    has_dip |= efficiency_of(series, point) < FAIR_EFFICIENCY;
  ks_buffer text = {0};
  bool is_scaled = ks_is_scaling(page->study) && last->units > first->units;
  if (is_scaled && fair->units == first->units)
    ks_printf(&text, "Efficiency is below %.0f%% with anything more than %s. ",
              100 * FAIR_EFFICIENCY, first->name);
  else if (is_scaled)
    ks_printf(&text, "Efficiency is at least %.0f%% %s %.10g %s. ", 100 * FAIR_EFFICIENCY,
              has_dip                      ? "with"
              : fair->units == last->units ? "even with"
                                           : "up to",
              fair->units, series->unit);
  if (page->study->kind != KS_WEAK_SCALING && (!is_scaled || fastest != last))
    ks_printf(&text, "It is fastest with %s. ", fastest->name);
  if (page->study->kind == KS_SWEEP && first->units > 0 && last->units > first->units &&
      is_all_numbers(page->study))
    ks_printf(&text, "From first to last, the time goes as %s to the power of %.2f. ", series->unit,
              log(last->seconds.median / first->seconds.median) / log(last->units / first->units));
  if (text.size) ks_page_say(&page->page, KS_PLAIN, "  %.*s", (int)text.size - 1, text.bytes);
  ks_buffer_free(&text);
}

static void put_limits(ks_study_page *page, const ks_study_series *series,
                       const ks_study_point *point) {
  double ideal = series->points.at->seconds.median * point->ideal,
         lost = point->seconds.median - ideal;
  ks_page_gap(&page->page);
  if (!point->limits.count) {
    ks_page_say(&page->page, KS_PLAIN, "With %s %s", point->name,
                efficiency_of(series, point) >= 0.9
                    ? "nothing stops the scaling yet."
                    : "no one cause stands out, or the loss is within the spread of the repeats.");
    return;
  }
  ks_page_say(&page->page, KS_STRONG, "What stops the scaling with %s, where %s of %s are lost",
              point->name, ks_seconds(lost).text, ks_seconds(point->seconds.median).text);
  KS_EACH (limit, point->limits) {
    size_t number = (size_t)(limit - point->limits.at) + 1;
    if (number > MOST_LIMITS_IN_BRIEF && page->page.style->is_brief) break;
    ks_page_say(&page->page, KS_PLAIN, "  %zu. %s%s: %s lost", number, limit->title,
                limit->site.function && *limit->site.file
                    ? ks_format(", at %s", ks_line_text(limit->site))
                    : "",
                ks_seconds(limit->seconds).text);
    ks_page_say(&page->page, KS_FAINT, "     %s", limit->evidence);
  }
}

// The first point, and the fastest for each larger number of cores; of too many, evenly chosen
// ones.
static size_t choose_points(const ks_study_series *series, const ks_study_point **chosen) {
  KS_ARRAY(const ks_study_point *) best = {0};
  bool is_spread = series->points.at[series->points.count - 1].units > series->points.at->units;
  KS_EACH (point, series->points) {
    const ks_study_point **last = best.count > 1 ? &best.at[best.count - 1] : NULL;
    if (!last || !is_spread || (*last)->units != point->units)
      KS_APPEND(best, point);
    else if (point->seconds.median < (*last)->seconds.median)
      *last = point;
  }
  size_t count = KS_MIN(best.count, MOST_COLUMNS);
  for (size_t i = 0; i < count; i++)
    chosen[i] = best.at[count > 1 ? i * (best.count - 1) / (count - 1) : 0];
  free(best.at);
  return count;
}

// The ends stay on a narrow page.
static ks_column column_for(const char *title, size_t index, size_t count) {
  return (ks_column){title, index == 0 || index + 1 == count ? 0 : (int)(count - index)};
}

static void put_account(ks_study_page *page, const ks_study_series *series) {
  const double least_share = 0.005;
  const ks_study_point *points[MOST_COLUMNS] = {0};
  ks_column columns[MOST_COLUMNS + 1] = {{0}};
  size_t count = choose_points(series, points);
  for (size_t i = 0; i < count; i++)
    columns[i] = column_for(ks_brief_name(page->study, points[i]), i, count);
  ks_grid grid = {
      .title = ks_format("%s by %s",
                         series->points.at->typical->is_on_gpu ? "The GPU's account" : "Account",
                         page->study->axis),
      .columns = columns};
  for (ks_spending on = 0; on < KS_SPENDING_COUNT; on++) {
    ks_figure cells[MOST_COLUMNS];
    bool is_shown = false;
    for (size_t i = 0; i < count; i++) {
      cells[i] = ks_seconds(
          points[i]->spent[on] < 1e-6 * points[i]->seconds.median ? 0 : points[i]->spent[on]);
      is_shown |= points[i]->spent[on] >= least_share * points[i]->seconds.median;
    }
    if (is_shown) ks_grid_add(&grid, (ks_grid_row){0, ks_spending_names[on].title, ""}, cells);
  }
  ks_page_gap(&page->page);
  ks_page_put_grid(&page->page, &grid);
}

// In scaling: the time at both ends, the speed-up, and the efficiency at each point after the
// first.
static void put_labels(ks_study_page *page, const ks_study_series *series) {
  const ks_study *study = page->study;
  const ks_study_point *points[MOST_COLUMNS] = {0};
  ks_column columns[MOST_COLUMNS + 3] = {{0}};
  size_t count = choose_points(series, points), hidden, width = 0;
  bool is_scaling = ks_is_scaling(study);
  for (size_t i = 0; i < count; i++)
    if (!is_scaling || i == 0 || i + 1 == count)
      columns[width++] =
          column_for(ks_format("time@%s", ks_brief_name(study, points[i])), i, count);
  columns[width++] = (ks_column){is_scaling ? "speed-up" : "ratio", 1};
  for (size_t i = 1; is_scaling && i < count; i++)
    columns[width++] = column_for(ks_format("eff@%s", ks_brief_name(study, points[i])), i, count);
  ks_grid grid = {.title = "Label, on its slowest rank", .columns = columns};
  ks_label_list labels = ks_labels_to_show(page, series, &hidden);
  KS_EACH (label, labels) {
    ks_figure cells[MOST_COLUMNS + 2], *cell = cells;
    double first = ks_seconds_at(study, points[0], *label).median,
           last = ks_seconds_at(study, points[count - 1], *label).median;
    for (size_t i = 0; i < count; i++)
      if (!is_scaling || i == 0 || i + 1 == count)
        *cell++ = ks_seconds(ks_seconds_at(study, points[i], *label).median);
    *cell++ = ks_times_cell(is_scaling ? ks_speedup(study, series, points[count - 1], first, last)
                                       : ks_ratio(last, first));
    for (size_t i = 1; is_scaling && i < count; i++)
      *cell++ = efficiency_cell(
          ks_scaling_efficiency(points[i], first, ks_seconds_at(study, points[i], *label).median));
    ks_grid_add(&grid, ks_row_of_label(*label), cells);
  }
  if (labels.count) ks_page_gap(&page->page);
  ks_page_put_grid(&page->page, &grid);
  ks_put_hidden_labels(page, &labels, hidden);
  free(labels.at);
}

void ks_put_scaling(ks_study_page *page, const ks_study_series *series) {
  put_points(page, series);
  put_verdict(page, series);
  KS_EACH (point, series->points)
    if (point->is_featured && (point->limits.count || point->units > series->points.at->units))
      put_limits(page, series, point);
  ks_put_plots(page, series);
  put_account(page, series);
  put_labels(page, series);
}
