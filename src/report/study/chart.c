#include "report/study/chart.h"

#include "base/intern.h"
#include "base/printable.h"
#include "base/units.h"

#include <math.h>

enum { WIDTH = 720, LEFT = 92, RIGHT = WIDTH - 28, TOP = 56, BOTTOM = 380, LINE = 23 };
enum { LETTER = 9, LONGEST_TITLE = 62, LONGEST_NAME = 66, MOST_TICKS = 12, MANY_POINTS = 60 };

// Okabe and Ito's colours, which those who are colour-blind can tell apart, and some more.
static const char *const colors[] = {"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                     "#cc79a7", "#56b4e9", "#8c6d31", "#333333",
                                     "#7b5ea7", "#b5b535", "#d9c9a3", "#a0a0a0"};

typedef struct {
  ks_buffer *out;
  const ks_chart *chart;
  ks_axis x, y; // of the logarithms, where they are logarithmic
} canvas;

ks_chart_line *ks_chart_add_line(ks_chart *chart, const char *name, ks_line_style style,
                                 size_t color) {
  KS_APPEND(chart->lines, (ks_chart_line){.name = name, .style = style, .color = color});
  return &chart->lines.at[chart->lines.count - 1];
}

static double measure(double value, bool is_log) {
  return is_log ? log10(fmin(fmax(value, 1e-12), 1e12)) : fmin(value, 1e100);
}

static double x_of(const canvas *c, double x) {
  return ks_axis_place(c->x, measure(x, c->chart->is_log_x), LEFT, RIGHT);
}

static double y_of(const canvas *c, double y) {
  return fmin(fmax(ks_axis_place(c->y, measure(y, c->chart->is_log_y), BOTTOM, TOP), TOP), BOTTOM);
}

static const char *color_of(const ks_chart_line *line) {
  return line->style == KS_LINE_IDEAL ? "#808080" : colors[line->color % KS_COUNT(colors)];
}

// Each bar gets `low` and `high` for its ends.
static void stack_bars(ks_chart *chart) {
  const ks_chart_line *below = NULL;
  KS_EACH (line, chart->lines) {
    if (line->style != KS_LINE_STACKED) continue;
    for (size_t i = 0; i < line->points.count; i++) {
      ks_chart_point *bar = &line->points.at[i];
      bar->low = below ? below->points.at[i].high : 0;
      bar->high = bar->low + bar->y;
    }
    below = line;
  }
}

static void fit_axes(canvas *c) {
  const ks_chart *chart = c->chart;
  c->x = (ks_axis){INFINITY, -INFINITY, 0};
  c->y = chart->is_log_y ? c->x : (ks_axis){0};
  KS_EACH (line, chart->lines)
    KS_EACH (point, line->points) {
      ks_axis_stretch(&c->x, measure(point->x, chart->is_log_x));
      ks_axis_stretch(&c->y, measure(fmax(point->y, point->high), chart->is_log_y));
      if (point->low > 0) ks_axis_stretch(&c->y, measure(point->low, chart->is_log_y));
      ks_axis_stretch(&c->y, measure(point->y, chart->is_log_y));
    }
  double margin = fmax(chart->x_margin, c->x.high > c->x.low ? 0.03 * (c->x.high - c->x.low) : 0.5);
  c->x.low -= margin;
  c->x.high += margin;
  if (!chart->is_log_y) {
    double highest = c->y.high;
    c->y = ks_axis_rounded((ks_axis){0, 0.9 * highest, 0});
    c->y.high = fmax(c->y.high, 1.04 * highest);
    return;
  }
  margin = fmax(0.04 * (c->y.high - c->y.low), (0.6 - (c->y.high - c->y.low)) / 2);
  c->y.low -= margin;
  c->y.high += margin;
}

static void put_y_tick(const canvas *c, double value) {
  const char *unit = c->chart->y_unit;
  ks_printf(c->out, "<path d=\"M%d %.1fH%d\" stroke=\"#e4e4e4\"/>\n", LEFT, y_of(c, value), RIGHT);
  double scale = *unit != 's' || value >= 1 || value == 0 ? 1 : value >= 1e-3 ? 1e3 : 1e6;
  ks_put_svg_text(c->out, LEFT - 8, y_of(c, value) + 5, "text-anchor=\"end\"",
                  ks_format("%g%s", value * scale,
                            *unit != 's'   ? unit
                            : scale == 1   ? " s"
                            : scale == 1e3 ? " ms"
                                           : " us"));
}

// A speed-up goes by powers of two, as the ranks do, and a time by 1, 2 and 5.
static void put_y_ticks(const canvas *c) {
  double span = c->y.high - c->y.low;
  if (!c->chart->is_log_y) {
    for (int i = 0; i < MOST_TICKS && (i - 1e-6) * c->y.step < c->y.high; i++)
      put_y_tick(c, i * c->y.step);
  } else if (!*c->chart->y_unit) {
    int stride = 1 + (int)(span / log10(2) / MOST_TICKS);
    for (int power = (int)ceil(c->y.low / log10(2)); power * log10(2) <= c->y.high; power++)
      if (power % stride == 0) put_y_tick(c, ldexp(1, power));
  } else {
    static const double firsts[] = {1, 2, 5};
    for (int power = (int)floor(c->y.low); power <= c->y.high; power++)
      for (size_t i = 0; i < (span > 3.5 ? 1 : KS_COUNT(firsts)); i++)
        if (power + log10(firsts[i]) >= c->y.low && power + log10(firsts[i]) <= c->y.high)
          put_y_tick(c, firsts[i] * pow(10, power));
  }
}

// Returns the x from which there is room again, which is `free_from` if the text did not fit.
static double put_if_room(const canvas *c, ks_chart_mark mark, double y, const char *attributes,
                          double free_from) {
  double half = (double)ks_text_width(mark.text) * LETTER / 2,
         x = fmin(x_of(c, mark.x), WIDTH - half);
  if (x - half < free_from || x_of(c, mark.x) > RIGHT || x_of(c, mark.x) < LEFT) return free_from;
  ks_put_svg_text(c->out, x, y, ks_format("text-anchor=\"middle\"%s", attributes), mark.text);
  return x + half + (ks_text_width(mark.text) > 4 ? 2 * LETTER : 2);
}

static void put_frame(const canvas *c) {
  const ks_chart *chart = c->chart;
  put_y_ticks(c);
  double free_from = 0;
  KS_EACH (tick, chart->ticks) {
    double next = put_if_room(c, *tick, BOTTOM + LINE, "", free_from);
    if (next > free_from)
      ks_printf(c->out, "<path d=\"M%.1f %dv5\" stroke=\"#555\"/>\n", x_of(c, tick->x), BOTTOM);
    free_from = next;
  }
  free_from = 0;
  KS_EACH (mark, chart->marks) {
    ks_printf(c->out, "<path d=\"M%.1f %dV%d\" stroke=\"#d55e00\" stroke-dasharray=\"3 3\"/>\n",
              x_of(c, mark->x), TOP, BOTTOM);
    free_from = put_if_room(c, *mark, TOP - 5, " fill=\"#b34700\" font-size=\"14\"", free_from);
  }
  ks_printf(c->out, "<path d=\"M%d %dV%dH%d\" stroke=\"#555\" fill=\"none\"/>\n", LEFT, TOP, BOTTOM,
            RIGHT);
  ks_put_svg_text(c->out, LEFT, 28, "font-size=\"18\" font-weight=\"bold\"",
                  ks_text_elided(chart->title, LONGEST_TITLE));
  ks_put_svg_text(c->out, (LEFT + RIGHT) / 2.0, BOTTOM + 2 * LINE + 2, "text-anchor=\"middle\"",
                  chart->x_title);
  ks_put_svg_text(c->out, -(TOP + BOTTOM) / 2.0, 20,
                  "text-anchor=\"middle\" transform=\"rotate(-90)\"", chart->y_title);
}

static void put_bars(const canvas *c, const ks_chart_line *line) {
  double width = fmin(0.7 * (RIGHT - LEFT) / (double)line->points.count, 90);
  KS_EACH (bar, line->points)
    ks_printf(c->out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
              x_of(c, bar->x) - width / 2, y_of(c, bar->high), width,
              y_of(c, bar->low) - y_of(c, bar->high), color_of(line));
}

static void put_line(const canvas *c, const ks_chart_line *line) {
  bool has_points = line->style <= KS_LINE_DOTTED, is_crowded = line->points.count > MANY_POINTS;
  ks_printf(c->out,
            "<g stroke=\"%s\" fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\">",
            color_of(line));
  if (line->style != KS_LINE_DOTTED) {
    ks_printf(c->out, "<path stroke-width=\"2.5\"%s d=\"",
              line->style == KS_LINE_IDEAL ? " stroke-dasharray=\"6 7\"" : "");
    KS_EACH (point, line->points)
      ks_printf(c->out, "%c%.1f %.1f", point == line->points.at ? 'M' : 'L', x_of(c, point->x),
                y_of(c, point->y));
    ks_put(c->out, "\"/>");
  }
  if (has_points) {
    ks_printf(c->out, "<path stroke-width=\"%d\" d=\"", is_crowded ? 4 : 9);
    KS_EACH (point, line->points)
      ks_printf(c->out, "M%.1f %.1fh0", x_of(c, point->x), y_of(c, point->y));
    ks_put(c->out, "\"/><path stroke-width=\"1.2\" d=\"");
    KS_EACH (point, line->points)
      if (point->high > point->low && !is_crowded)
        ks_printf(c->out, "M%.1f %.1fh8m-4 0V%.1fm-4 0h8", x_of(c, point->x) - 4,
                  y_of(c, point->low), y_of(c, point->high));
    ks_put(c->out, "\"/>");
  }
  ks_put(c->out, "</g>\n");
}

// In rows that are filled from the left. Returns the y of the last.
static double put_legend(ks_buffer *out, const ks_chart *chart) {
  enum { SWATCH = 26, GAP = 18 };
  double x = RIGHT, y = BOTTOM + 2.3 * LINE;
  KS_EACH (line, chart->lines) {
    if (!*line->name || !line->points.count) continue;
    const char *name = ks_text_elided(line->name, LONGEST_NAME);
    double width = SWATCH + (double)ks_text_width(name) * (LETTER - 0.6);
    if (x + width > RIGHT) x = LEFT, y += LINE;
    ks_printf(out, "<path d=\"M%.0f %.0fh20\" stroke=\"%s\" stroke-width=\"%d\"%s/>", x, y - 5,
              color_of(line), line->style == KS_LINE_STACKED ? 14 : 3,
              line->style == KS_LINE_IDEAL ? " stroke-dasharray=\"7 6\"" : "");
    ks_put_svg_text(out, x + SWATCH, y, "font-size=\"15\"", name);
    x += width + GAP;
  }
  return y;
}

void ks_put_chart(ks_buffer *out, ks_chart *chart) {
  size_t points = 0;
  KS_EACH (line, chart->lines) points += line->points.count;
  if (points) {
    ks_buffer legend = {0};
    canvas c = {.out = out, .chart = chart};
    double height = put_legend(&legend, chart) + 14;
    stack_bars(chart);
    fit_axes(&c);
    ks_printf(out,
              "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" viewBox=\"0 "
              "0 %d %.0f\" "
              "font-family=\"Helvetica,Arial,sans-serif\" font-size=\"16\" fill=\"#222\" "
              "role=\"img\"><title>",
              WIDTH, height, WIDTH, height);
    ks_put_markup_text(out, chart->title);
    ks_put(out, "</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n");
    put_frame(&c);
    KS_EACH (line, chart->lines)
      if (line->points.count) (line->style == KS_LINE_STACKED ? put_bars : put_line)(&c, line);
    ks_printf(out, "%s</svg>\n", ks_buffer_text(&legend));
    ks_buffer_free(&legend);
  }
  KS_EACH (line, chart->lines) free(line->points.at);
  free(chart->lines.at);
  free(chart->ticks.at);
  free(chart->marks.at);
}
