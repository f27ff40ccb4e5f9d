// What the text and the page of a study are both put together from.
#pragma once

#include "report/page.h"
#include "report/study/study.h"

#define KS_SERIES_MARK "== " // starts the heading of a series

typedef struct ks_study_page {
  ks_page page;
  const ks_study *study;
  // Draws a series, or all of them together if that is NULL. A terminal has none.
  void (*put_plots)(struct ks_study_page *page, const ks_study_series *series);
} ks_study_page;

void ks_put_study(ks_study_page *page);
const char *ks_study_title(const ks_study *study);

void ks_put_scaling(ks_study_page *page, const ks_study_series *series); // or a sweep
void ks_put_history(ks_study_page *page, const ks_study_series *series);
void ks_put_plots(ks_study_page *page, const ks_study_series *series);

typedef KS_ARRAY(const ks_study_label *) ks_label_list;

// Those that reach the threshold, the costliest first, and at most the style's rows.
ks_label_list ks_labels_to_show(const ks_study_page *page, const ks_study_series *series,
                                size_t *hidden);
void ks_put_hidden_labels(ks_study_page *page, const ks_label_list *shown, size_t hidden);
ks_grid_row ks_row_of_label(const ks_study_label *label);
// A point's name in a few characters, as "4x2" is for 4 ranks of 2 threads.
const char *ks_brief_name(const ks_study *study, const ks_study_point *point);
ks_figure ks_spread_cell(ks_typical seconds, size_t repeats);
ks_figure ks_times_cell(double ratio);                 // "2.50x"
ks_figure ks_change_cell(double before, double after); // "+25%"

void ks_draw_study(ks_study_page *page, const ks_study_series *series);
