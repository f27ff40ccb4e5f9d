#include "report/plot.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/units.h"

#include <ctype.h>
#include <math.h>

enum { MOST_POINTS = 4096, MOST_IN_LEGEND = 16, LONGEST_FILE_NAME = 120, LONGEST_TEXT = 100 };
enum { WIDTH = 900, LEFT = 90, RIGHT = WIDTH - 30, TOP = 50, BOTTOM = 400, LINE = 18 };

void ks_plot_add(ks_plot *plot, const char *name, ks_point point) {
  const double largest = 1e200; // so that no sum or axis overflows
  if (!(fabs(point.x) < largest && fabs(point.y) < largest)) return;
  size_t *place = ks_map_at(&plot->places, (ks_key){.first = name});
  KS_APPEND_ONCE(plot->series, place,
                 (ks_plot_series){.name = name, .lowest = point, .highest = point});
  ks_plot_series *series = &plot->series.at[*place - 1];
  series->sum += point.y;
  if (point.y < series->lowest.y) series->lowest = point;
  if (point.y > series->highest.y) series->highest = point;
  // By a hash and not by a stride, which could fall in step with a loop.
  if (ks_hash_mix(series->count++, 0) >> 16 & (((size_t)1 << series->skipped_bits) - 1)) return;
  KS_APPEND(series->points, point);
  if (series->points.count < MOST_POINTS) return;
  series->skipped_bits++;
  series->points.count /= 2;
  for (size_t i = 0; i < series->points.count; i++)
    series->points.at[i] = series->points.at[2 * i + (ks_hash_mix(i, series->count) >> 16 & 1)];
}

static int by_sum(const void *a, const void *b) {
  return ks_descending(((const ks_plot_series *)a)->sum, ((const ks_plot_series *)b)->sum);
}

void ks_plot_keep_largest(ks_plot *plot, size_t count) {
  ks_map_free(&plot->places);
  KS_SORT(plot->series, by_sum);
  while (plot->series.count > count) free(plot->series.at[--plot->series.count].points.at);
}

void ks_axis_stretch(ks_axis *along, double value) {
  along->low = fmin(along->low, value);
  along->high = fmax(along->high, value);
}

ks_axis ks_axis_rounded(ks_axis raw) {
  if (raw.high <= raw.low) raw.high = raw.low + 1;
  double rough = (raw.high / 5 - raw.low / 5), power = pow(10, floor(log10(rough)));
  double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
  return (ks_axis){floor(raw.low / step) * step, ceil(raw.high / step) * step, step};
}

double ks_axis_place(ks_axis along, double value, double from, double to) {
  return from + (to - from) * ks_ratio(value - along.low, along.high - along.low);
}

void ks_put_svg_text(ks_buffer *out, double x, double y, const char *attributes, const char *text) {
  ks_printf(out, "<text x=\"%.0f\" y=\"%.0f\" %s>", x, y, attributes);
  ks_put_markup_text(out, ks_text_elided(ks_printable(text), LONGEST_TEXT));
  ks_put(out, "</text>\n");
}

static void put_axes(ks_buffer *out, const ks_plot *plot, ks_axis x, ks_axis y) {
  enum { MOST_TICKS = 12 };
  for (int i = 0; i < MOST_TICKS && x.low + (i - 0.5) * x.step < x.high; i++) {
    double value = x.low + i * x.step, at = ks_axis_place(x, value, LEFT, RIGHT);
    ks_printf(out, "<path d=\"M%.0f %dV%d\" stroke=\"#e4e4e4\"/>\n", at, TOP, BOTTOM);
    ks_put_svg_text(out, at, BOTTOM + LINE, "text-anchor=\"middle\"",
                    ks_amount(value, plot->x_unit).text);
  }
  for (int i = 0; i < MOST_TICKS && y.low + (i - 0.5) * y.step < y.high; i++) {
    double value = y.low + i * y.step, at = ks_axis_place(y, value, BOTTOM, TOP);
    ks_printf(out, "<path d=\"M%d %.0fH%d\" stroke=\"#e4e4e4\"/>\n", LEFT, at, RIGHT);
    ks_put_svg_text(out, LEFT - 8, at + 4, "text-anchor=\"end\"",
                    ks_amount(value, plot->y_unit).text);
  }
  ks_put_svg_text(out, LEFT, TOP - LINE, "font-size=\"16\" font-weight=\"bold\"", plot->title);
  ks_put_svg_text(out, (LEFT + RIGHT) / 2.0, BOTTOM + 2 * LINE, "text-anchor=\"middle\"",
                  plot->x_title);
}

static void put_point(ks_buffer *out, ks_point point, ks_axis x, ks_axis y) {
  ks_printf(out, "M%.0f %.0fh0", ks_axis_place(x, point.x, LEFT, RIGHT),
            ks_axis_place(y, point.y, BOTTOM, TOP));
}

// The golden angle keeps any number of hues apart.
static void put_series(ks_buffer *out, const ks_plot *plot, size_t index, ks_axis x, ks_axis y) {
  const ks_plot_series *series = &plot->series.at[index];
  double mean = series->sum / (double)series->count,
         legend_y = BOTTOM + (3.5 + (double)index) * LINE;
  ks_printf(
      out,
      "<g stroke=\"hsl(%.0f,70%%,42%%)\"><path stroke-width=\"4\" stroke-linecap=\"round\" d=\"",
      fmod(210 + 137.5 * (double)index, 360));
  KS_EACH (point, series->points) put_point(out, *point, x, y);
  put_point(out, series->lowest, x, y);
  put_point(out, series->highest, x, y);
  if (index < MOST_IN_LEGEND) ks_printf(out, "M%d %.0fh12", LEFT, legend_y - 4);
  ks_printf(out, "\"/><path stroke-dasharray=\"6 4\" d=\"M%d %.1fH%d\"/></g>\n", LEFT,
            ks_axis_place(y, mean, BOTTOM, TOP), RIGHT);
  if (index < MOST_IN_LEGEND)
    ks_put_svg_text(out, LEFT + 20, legend_y, "",
                    ks_format("%s: mean %s of %s", series->name, ks_amount(mean, plot->y_unit).text,
                              ks_count((double)series->count).text));
}

static void put_plot(ks_buffer *out, const ks_plot *plot) {
  ks_axis x = {0}, y = {0};
  KS_EACH (series, plot->series) {
    KS_EACH (point, series->points) ks_axis_stretch(&x, point->x);
    ks_axis_stretch(&x, fmax(series->lowest.x, series->highest.x));
    ks_axis_stretch(&y, series->lowest.y);
    ks_axis_stretch(&y, series->highest.y);
  }
  x = ks_axis_rounded(x);
  y = ks_axis_rounded(y);
  ks_printf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
            "font-family=\"sans-serif\" font-size=\"12\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, BOTTOM + (4 + KS_MIN(plot->series.count, MOST_IN_LEGEND)) * LINE);
  put_axes(out, plot, x, y);
  for (size_t i = 0; i < plot->series.count; i++) put_series(out, plot, i, x, y);
  ks_put(out, "</svg>\n");
}

static void free_plot(ks_plot *plot) {
  ks_plot_keep_largest(plot, 0);
  free(plot->series.at);
}

ks_plot *ks_plots_find(ks_plots *plots, ks_plot wanted) {
  size_t *place = ks_map_at(&plots->places, (ks_key){.first = wanted.title});
  KS_APPEND_ONCE(plots->plots, place, wanted);
  return &plots->plots.at[*place - 1];
}

void ks_plots_free(ks_plots *plots) {
  KS_EACH (plot, plots->plots) free_plot(plot);
  ks_map_free(&plots->places);
  free(plots->plots.at);
}

static const char *file_name_for(const char *title, ks_map *uses) {
  ks_buffer safe = {0};
  for (; *title && safe.size < LONGEST_FILE_NAME; title++)
    if (isalnum((unsigned char)*title) || *title == ' ' || *title == '_' ||
        (safe.size && strchr(".-", *title)))
      ks_put_bytes(&safe, *title == ' ' ? "_" : title, 1);
  if (!safe.size) ks_put(&safe, "plot");
  const char *name = ks_buffer_intern(&safe);
  size_t number = ++*ks_map_at(uses, (ks_key){.first = name});
  return number > 1 ? ks_format("%s~%zu.svg", name, number) : ks_format("%s.svg", name);
}

bool ks_plots_write(ks_plots *plots, const char *folder, ks_error *error) {
  bool written = ks_folder_make(folder, error);
  ks_map uses = {0};
  KS_EACH (plot, plots->plots) {
    ks_buffer svg = {0};
    put_plot(&svg, plot);
    written =
        written &&
        ks_file_write(ks_format("%s/%s", folder, file_name_for(plot->title, &uses)), &svg, error);
    ks_buffer_free(&svg);
  }
  ks_map_free(&uses);
  ks_plots_free(plots);
  return written;
}
