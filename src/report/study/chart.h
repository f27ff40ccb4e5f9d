// Line and bar charts as SVG, large and plain enough for a slide.
#pragma once

#include "base/buffer.h"
#include "report/plot.h"

typedef enum {
  KS_LINE_JOINED, // through its points, with the range of each
  KS_LINE_DOTTED, // its points alone
  KS_LINE_LEVEL,  // no points
  KS_LINE_IDEAL,
  KS_LINE_STACKED, // bars, on top of those of the lines before
} ks_line_style;

typedef struct {
  double x, y, low, high;
} ks_chart_point;

typedef struct {
  const char *name; // in the legend, unless it is empty
  ks_line_style style;
  size_t color;
  KS_ARRAY(ks_chart_point) points;
} ks_chart_line;

typedef struct {
  double x;
  const char *text;
} ks_chart_mark;

typedef struct {
  const char *title, *x_title, *y_title, *y_unit; // the unit is "s", "%" or ""
  bool is_log_x, is_log_y;
  double x_margin;               // beyond the first and last points, in the axis's own measure
  KS_ARRAY(ks_chart_mark) ticks; // in order; those that would overlap are left out
  KS_ARRAY(ks_chart_mark) marks; // upright lines
  KS_ARRAY(ks_chart_line) lines;
} ks_chart;

// The line lasts until the next is added.
ks_chart_line *ks_chart_add_line(ks_chart *chart, const char *name, ks_line_style style,
                                 size_t color);
// Frees the chart.
void ks_put_chart(ks_buffer *out, ks_chart *chart);
