// Scatter plots as SVG, of any number of points in bounded memory.
#pragma once
#include "base/alloc.h"
#include "base/buffer.h"
#include "base/diagnostics.h"
#include "base/map.h"

typedef struct {
  double x, y;
} ks_point;

typedef struct {
  const char *name;
  KS_ARRAY(ks_point) points; // thinned evenly once there are many
  ks_point lowest, highest;  // which thinning never loses
  size_t count, skipped_bits;
  double sum;
} ks_plot_series;

typedef struct {
  const char *title, *x_title, *x_unit, *y_unit;
  KS_ARRAY(ks_plot_series) series;
  ks_map places;
} ks_plot;

// Texts are interned.
void ks_plot_add(ks_plot *plot, const char *name, ks_point point);
// Keeps the series with the largest sums.
void ks_plot_keep_largest(ks_plot *plot, size_t count);

typedef struct {
  KS_ARRAY(ks_plot) plots;
  ks_map places;
} ks_plots;

// The plot with this one's title, which is added if it is new. That may move the others.
ks_plot *ks_plots_find(ks_plots *plots, ks_plot wanted);
void ks_plots_free(ks_plots *plots);
// Writes each as FOLDER/TITLE.svg, with a title made safe and unique, and frees them.
bool ks_plots_write(ks_plots *plots, const char *folder, ks_error *error);

// What other charts are drawn with too.
typedef struct {
  double low, high, step;
} ks_axis;

void ks_axis_stretch(ks_axis *along, double value);
ks_axis ks_axis_rounded(ks_axis raw); // to about five round steps
// Where a value lies on an axis that is drawn between two coordinates.
double ks_axis_place(ks_axis along, double value, double from, double to);
void ks_put_svg_text(ks_buffer *out, double x, double y, const char *attributes, const char *text);
