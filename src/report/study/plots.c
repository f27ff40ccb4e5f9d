// Which charts a study has, and what is in them.
#include "report/study/chart.h"
#include "report/study/parts.h"

#include "base/intern.h"
#include "base/printable.h"

#include <ctype.h>
#include <math.h>

enum { MOST_LINES = 10, MOST_LABELS = 6 };

typedef enum { SECONDS, SPEEDUP, EFFICIENCY } figure;

// The link holds the chart again, so that a page without scripts can save it as a file.
static void put_figure(ks_study_page *page, ks_chart *chart) {
  ks_buffer svg = {0}, *out = page->page.out;
  const char *title = chart->title;
  ks_put_chart(&svg, chart);
  if (!svg.size) return;
  ks_printf(out, "<figure>%s<a download=\"", svg.bytes);
  for (; *title; title++) ks_put_bytes(out, isalnum((unsigned char)*title) ? title : "-", 1);
  ks_put(out, ".svg\" href=\"data:image/svg+xml,");
  for (const char *at = svg.bytes; *at; at++)
    if (*at >= ' ' && *at <= '~' && !strchr("\"#%&<>", *at))
      ks_put_bytes(out, at, 1);
    else
      ks_printf(out, "%%%02X", (unsigned char)*at);
  ks_put(out, "\">Save as SVG</a></figure>\n");
  ks_buffer_free(&svg);
}

static bool has_units(const ks_study_series *series) { return series->points.at->units > 0; }

static double x_of(const ks_study_series *series, const ks_study_point *point) {
  return has_units(series) ? point->units : (double)(point - series->points.at);
}

static int by_x(const void *a, const void *b) {
  return ks_descending(((const ks_chart_mark *)b)->x, ((const ks_chart_mark *)a)->x);
}

static void add_ticks(ks_chart *chart, const ks_study *study, const ks_study_series *series) {
  KS_EACH (point, series->points)
    KS_APPEND(chart->ticks, (ks_chart_mark){x_of(series, point),
                                            has_units(series) ? ks_format("%.10g", point->units)
                                                              : ks_brief_name(study, point)});
  KS_SORT(chart->ticks, by_x);
  chart->x_title = series->unit;
  chart->is_log_x = has_units(series);
}

static double figure_of(const ks_study *study, const ks_study_series *series,
                        const ks_study_point *point, figure which, double first, double seconds) {
  if (which == SECONDS) return seconds;
  return which == SPEEDUP ? ks_speedup(study, series, point, first, seconds)
                          : 100 * ks_scaling_efficiency(point, first, seconds);
}

static void add_point(ks_chart_line *line, const ks_study *study, const ks_study_series *series,
                      const ks_study_point *point, const ks_study_label *label, figure which) {
  ks_typical seconds = ks_seconds_at(study, point, label);
  double first = ks_seconds_at(study, series->points.at, label).median,
         y = figure_of(study, series, point, which, first, seconds.median),
         a = figure_of(study, series, point, which, first, seconds.min),
         b = figure_of(study, series, point, which, first, seconds.max);
  if (y > 0)
    KS_APPEND(line->points, (ks_chart_point){x_of(series, point), y, label ? y : fmin(a, b),
                                             label ? y : fmax(a, b)});
}

// In a grid of ranks and threads, several points have the same number of cores.
static bool is_grid(const ks_study_series *series) {
  for (size_t i = 1; has_units(series) && i < series->points.count; i++)
    if (series->points.at[i].units == series->points.at[i - 1].units) return true;
  return false;
}

static void add_series(ks_chart *chart, const ks_study *study, const ks_study_series *series,
                       figure which) {
  ks_map places = {0};
  bool has_lines = is_grid(series);
  KS_EACH (point, series->points) {
    double threads = has_lines ? point->typical->threads : 0;
    const char *name = has_lines               ? ks_format("%s%s%.0f thread%s", series->name,
                                             *series->name ? ", " : "", threads, ks_plural(threads))
                       : *series->name         ? series->name
                       : !ks_is_scaling(study) ? ""
                                               : "measured";
    size_t *place = ks_map_at(&places, (ks_key){.first = ks_intern(name)});
    if (!*place && chart->lines.count > MOST_LINES) continue;
    KS_APPEND_ONCE(chart->lines, place,
                   (ks_chart_line){.name = name, .color = chart->lines.count - 1});
    add_point(&chart->lines.at[*place - 1], study, series, point, NULL, which);
  }
  ks_map_free(&places);
}

// The series from `first` up to `end` share the chart.
static void draw_run(ks_study_page *page, const ks_study_series *first, const ks_study_series *end,
                     figure which) {
  static const char *const titles[] = {"Time", "Speed-up", "Efficiency"}, *const units[] = {"s", "",
                                                                                            "%"};
  const ks_study *study = page->study;
  const char *what =
      which == SPEEDUP && study->kind == KS_WEAK_SCALING ? "Scaled speed-up" : titles[which];
  ks_chart chart = {.title = ks_is_scaling(study) ? ks_format("%s: %c%s", ks_study_title(study),
                                                              tolower(*what), what + 1)
                                                  : ks_study_title(study),
                    .y_title = what,
                    .y_unit = units[which],
                    .is_log_y = which == SPEEDUP || (which == SECONDS && has_units(first) &&
                                                     study->kind != KS_WEAK_SCALING)};
  ks_chart_add_line(&chart, "ideal", KS_LINE_IDEAL, 0);
  const ks_study_series *longest = first;
  for (const ks_study_series *series = first; series < end; series++) {
    if (series->points.count > longest->points.count) longest = series;
    add_ticks(&chart, study, series);
    add_series(&chart, study, series, which);
  }
  if (ks_is_scaling(study) && (which != SECONDS || end == first + 1))
    KS_EACH (point, longest->points) {
      double seconds = longest->points.at->seconds.median;
      KS_APPEND(chart.lines.at->points,
                (ks_chart_point){
                    .x = point->units,
                    figure_of(study, longest, point, which, seconds, seconds * point->ideal)});
    }
  put_figure(page, &chart);
}

// Series share their charts if they start from the same point of the same axis.
static bool can_share_charts(const ks_study *study) {
  const ks_study_series *first = study->series.at;
  KS_EACH (series, study->series)
    if (!has_units(series) || series->unit != first->unit ||
        (ks_is_scaling(study) && series->points.at->units != first->points.at->units))
      return false;
  return true;
}

static void draw_runs(ks_study_page *page, const ks_study_series *first,
                      const ks_study_series *end) {
  if (page->study->kind == KS_STRONG_SCALING) draw_run(page, first, end, SPEEDUP);
  if (page->study->kind != KS_STRONG_SCALING) draw_run(page, first, end, SECONDS);
  if (ks_is_scaling(page->study)) draw_run(page, first, end, EFFICIENCY);
}

static const char *titled(const char *title, const ks_study_series *series) {
  return *series->name ? ks_format("%s, %s", title, series->name) : title;
}

// Scaled so that all bars would be as high as the first if the scaling were ideal.
static void draw_account(ks_study_page *page, const ks_study_series *series) {
  const double least_share = 0.01;
  const ks_study *study = page->study;
  bool is_strong = study->kind == KS_STRONG_SCALING;
  ks_chart chart = {
      .title = titled("Where the time goes", series),
      .x_title = study->axis,
      .y_title = is_strong ? ks_format("Time x %s, relative to the first", series->unit) : "Time",
      .y_unit = is_strong ? "%" : "s",
      .x_margin = 0.5};
  KS_EACH (point, series->points)
    KS_APPEND(chart.ticks, (ks_chart_mark){(double)chart.ticks.count, ks_brief_name(study, point)});
  for (ks_spending on = 0; on < KS_SPENDING_COUNT; on++) {
    bool is_named = false;
    ks_chart_line *line = ks_chart_add_line(&chart, "", KS_LINE_STACKED, on);
    KS_EACH (point, series->points) {
      double scale = is_strong ? 100 / (point->ideal * series->points.at->seconds.median) : 1;
      KS_APPEND(line->points,
                (ks_chart_point){.x = (double)line->points.count, point->spent[on] * scale});
      is_named |= point->spent[on] >= least_share * point->seconds.median;
    }
    if (is_named) line->name = ks_spending_names[on].title;
  }
  put_figure(page, &chart);
}

// Regions only repeat what is in them. Of a grid, the points with the first one's threads are
// drawn.
static void draw_labels(ks_study_page *page, const ks_study_series *series) {
  const ks_study *study = page->study;
  ks_chart chart = {.title = titled("The costliest labels", series),
                    .y_title = "Time on the slowest rank",
                    .y_unit = "s",
                    .is_log_y = has_units(series) && study->kind != KS_WEAK_SCALING};
  size_t hidden;
  ks_label_list labels = ks_labels_to_show(page, series, &hidden);
  add_ticks(&chart, study, series);
  KS_EACH (label, labels) {
    if ((*label)->kind == KS_REGION || chart.lines.count == MOST_LABELS) continue;
    ks_chart_line *line =
        ks_chart_add_line(&chart, (*label)->name, KS_LINE_JOINED, chart.lines.count);
    KS_EACH (point, series->points)
      if ((!is_grid(series) || point->typical->threads == series->points.at->typical->threads) &&
          ks_seconds_at(study, point, *label).median >=
              (chart.is_log_y ? 1e-3 * point->seconds.median : 0))
        add_point(line, study, series, point, *label, SECONDS);
  }
  free(labels.at);
  put_figure(page, &chart);
}

static void draw_history(ks_study_page *page, const ks_study_series *series,
                         const ks_study_label *label) {
  const ks_study *study = page->study;
  ks_chart chart = {.title = titled(label ? ks_label_text(label) : ks_study_title(study), series),
                    .y_title = series->is_loaded ? "Time on a core" : "Time",
                    .y_unit = "s"};
  add_ticks(&chart, study, series);
  ks_chart_line *line = ks_chart_add_line(&chart, "", KS_LINE_DOTTED, 0);
  KS_EACH (point, series->points) {
    double seconds = label ? point->labels[label - study->labels.at].on_core
                           : point->seconds.median * fmax(1 - point->typical->descheduled, 0);
    KS_APPEND(line->points, (ks_chart_point){.x = x_of(series, point), seconds});
  }
  line = ks_chart_add_line(&chart, "median between changes", KS_LINE_LEVEL, 3);
  double level = 0;
  KS_EACH (change, series->changes) {
    if (change->label != label || !change->is_confirmed) continue;
    double x = fmax((double)change->point - 0.5, 0);
    if (!line->points.count) KS_APPEND(line->points, (ks_chart_point){.y = level = change->before});
    KS_APPEND(line->points, (ks_chart_point){.x = x, level});
    KS_APPEND(line->points, (ks_chart_point){.x = x, level = change->after});
    KS_APPEND(chart.marks,
              (ks_chart_mark){x, ks_format("%s: %s",
                                           ks_brief_name(study, &series->points.at[change->point]),
                                           ks_change_cell(change->before, change->after).text)});
  }
  if (line->points.count)
    KS_APPEND(line->points, (ks_chart_point){.x = (double)series->points.count - 1, level});
  put_figure(page, &chart);
}

// The labels that changed, and then the costliest.
static void draw_label_histories(ks_study_page *page, const ks_study_series *series) {
  size_t hidden, count = 0;
  ks_label_list labels = ks_labels_to_show(page, series, &hidden);
  ks_map drawn = {0};
  KS_EACH (change, series->changes)
    if (change->label && count < MOST_LINES &&
        !(*ks_map_at(&drawn, (ks_key){.first = change->label}))++)
      draw_history(page, series, change->label), count++;
  KS_EACH (label, labels)
    if (count < 3 && (*label)->kind != KS_REGION && !ks_map_find(&drawn, (ks_key){.first = *label}))
      draw_history(page, series, *label), count++;
  ks_map_free(&drawn);
  free(labels.at);
}

void ks_draw_study(ks_study_page *page, const ks_study_series *series) {
  const ks_study *study = page->study;
  ks_put(page->page.out, "<div class=\"plots\">\n");
  if (!series) {
    if (can_share_charts(study))
      draw_runs(page, study->series.at, study->series.at + study->series.count);
  } else if (study->kind == KS_HISTORY) {
    draw_history(page, series, NULL);
    draw_label_histories(page, series);
  } else {
    if (!can_share_charts(study)) draw_runs(page, series, series + 1);
    draw_account(page, series);
    draw_labels(page, series);
  }
  ks_put(page->page.out, "</div>\n");
}
