// The roofline as SVG, on logarithmic axes.
#include "base/file.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "roofline/placement.h"
#include "roofline/show.h"

#include <math.h>

enum { WIDTH = 960, LEFT = 76, RIGHT = WIDTH - 24, TOP = 72, BOTTOM = 580, LINE = 17 };
enum { LABEL_HEIGHT = 15, LONGEST_LABEL = 36, LONGEST_TITLE = 70, MOST_LABELS = 60 };
// A generous mean for 12 px text, since the viewer chooses the font.
#define LETTER_WIDTH 7.4
#define INK "#1f2933"
#define FAINT "#5f6b76"
#define HALO "stroke=\"white\" stroke-width=\"3\" stroke-linejoin=\"round\" paint-order=\"stroke\""

// In powers of ten.
typedef struct {
  double low, high;
} axis;

typedef struct {
  ks_buffer out;
  const ks_roofline *roofline;
  const ks_ceilings *ceilings;
  axis x, y; // FLOP/B and GFLOP/s
  ks_placement placement;
} chart;

static const char *colour_of(const char *roof) {
  static const char *const colours[][2] = {{"L1", "#7b4fb3"},   {"L2", "#1769aa"},
                                           {"L3", "#0b8068"},   {"L4", "#7a7a12"},
                                           {"DRAM", "#c8500f"}, {"FP32", "#6b7785"}};
  for (size_t i = 0; i < KS_COUNT(colours); i++)
    if (ks_same_name(roof, colours[i][0])) return colours[i][1];
  return INK;
}

static double log_giga(double rate) { return log10(rate) - 9; }

static ks_point logs_of(const ks_roofline_kernel *kernel) {
  return (ks_point){log10(kernel->flops) - log10(kernel->bytes),
                    log_giga(kernel->flops) - log10(kernel->seconds)};
}

static ks_point pixel(const chart *plot, double x, double y) {
  return (ks_point){LEFT + (RIGHT - LEFT) * (x - plot->x.low) / (plot->x.high - plot->x.low),
                    BOTTOM - (BOTTOM - TOP) * (y - plot->y.low) / (plot->y.high - plot->y.low)};
}

static void include(axis *along, double value, double margin) {
  along->low = fmin(along->low, value - margin);
  along->high = fmax(along->high, value + margin);
}

// Every ridge and every kernel is inside, and each roof enters at the left edge.
static void choose_axes(chart *plot) {
  const ks_ceilings *ceilings = plot->ceilings;
  plot->x = plot->y = (axis){INFINITY, -INFINITY};
  for (size_t peak = 0; peak < KS_PRECISIONS; peak++) {
    include(&plot->y, log_giga(ceilings->peaks[peak]), 0.3);
    for (size_t i = 0; i < ceilings->level_count; i++)
      include(&plot->x, log10(ceilings->peaks[peak] / ceilings->levels[i].rate), 0.9);
  }
  KS_EACH (kernel, plot->roofline->kernels) {
    if (!ks_roofline_draws(kernel)) continue;
    include(&plot->x, logs_of(kernel).x, 0.3);
    include(&plot->y, logs_of(kernel).y, 0.3);
  }
  plot->x.low = floor(plot->x.low * 2) / 2 - 0.25;
  for (size_t i = 0; i < ceilings->level_count; i++)
    include(&plot->y, plot->x.low + log_giga(ceilings->levels[i].rate), 0.05);
}

static void put_text(chart *plot, ks_point at, const char *attributes, const char *text) {
  ks_printf(&plot->out, "<text x=\"%.1f\" y=\"%.1f\" %s>", at.x, at.y, attributes);
  ks_put_markup_text(&plot->out, text);
  ks_put(&plot->out, "</text>\n");
}

static void put_line(chart *plot, ks_point from, ks_point to, const char *colour, double width) {
  ks_printf(&plot->out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-width=\"%g\"/>\n",
            from.x, from.y, to.x, to.y, colour, width);
}

static void put_grid(chart *plot, bool is_x) {
  enum { MOST_DECADES = 12 };
  axis along = is_x ? plot->x : plot->y;
  int stride = (int)((along.high - along.low) / MOST_DECADES) + 1;
  for (int power = (int)floor(along.low); power <= along.high; power += stride)
    for (int digit = 1; digit < (stride == 1 ? 10 : 2); digit++) {
      double value = power + log10(digit);
      if (value < along.low || value > along.high) continue;
      ks_point at = pixel(plot, value, value);
      ks_point from = is_x ? (ks_point){at.x, BOTTOM} : (ks_point){LEFT, at.y};
      put_line(plot, from, is_x ? (ks_point){at.x, TOP} : (ks_point){RIGHT, at.y},
               digit == 1 ? "#d5dae0" : "#f0f2f4", 1);
      if (digit == 1)
        put_text(plot, is_x ? (ks_point){at.x, BOTTOM + LINE} : (ks_point){LEFT - 8, at.y + 4},
                 is_x ? "text-anchor=\"middle\"" : "text-anchor=\"end\"",
                 ks_format("%g", pow(10, power)));
    }
}

static void put_frame(chart *plot) {
  const char *program = ks_printable(plot->roofline->profile->program);
  put_text(plot, (ks_point){LEFT, 32}, "font-size=\"18\" font-weight=\"bold\"",
           *program ? ks_format("Roofline of %s", ks_text_elided(program, LONGEST_TITLE))
                    : "Roofline");
  put_text(plot, (ks_point){LEFT, 54}, "fill=\"" FAINT "\"", ks_roofline_machine(plot->ceilings));
  put_grid(plot, true);
  put_grid(plot, false);
  ks_printf(&plot->out, "<path d=\"M%d %dV%dH%d\" fill=\"none\" stroke=\"" FAINT "\"/>\n", LEFT,
            TOP, BOTTOM, RIGHT);
  put_text(plot, (ks_point){(LEFT + RIGHT) / 2.0, BOTTOM + 40},
           "text-anchor=\"middle\" font-size=\"13\"", "Arithmetic intensity (FLOP/B)");
  put_text(plot, (ks_point){-(TOP + BOTTOM) / 2.0, 24},
           "text-anchor=\"middle\" font-size=\"13\" transform=\"rotate(-90)\"",
           "Performance (GFLOP/s)");
}

static double text_width(const char *text) { return LETTER_WIDTH * (double)ks_text_width(text); }

typedef struct {
  const char *name, *caption;
  ks_point from, to;
  double indent; // of the caption, along the line
} roof_line;

static roof_line slope_of(const chart *plot, size_t level) {
  const ks_ceilings *ceilings = plot->ceilings;
  double rate = ceilings->levels[level].rate;
  double top = log_giga(fmax(ceilings->peaks[KS_FP64], ceilings->peaks[KS_FP32]));
  const char *name = ks_level_name(ceilings, level);
  return (roof_line){name, ks_format("%s %s GB/s", name, ks_roofline_figure(rate / 1e9).text),
                     pixel(plot, plot->x.low, plot->x.low + log_giga(rate)),
                     pixel(plot, top - log_giga(rate), top), 14};
}

static roof_line peak_of(const chart *plot, size_t precision) {
  double rate = plot->ceilings->peaks[precision], fastest = 0;
  for (size_t i = 0; i < plot->ceilings->level_count; i++)
    fastest = fmax(fastest, plot->ceilings->levels[i].rate);
  const char *name = ks_peak_name(precision);
  roof_line line = {name, ks_format("%s %s GFLOP/s", name, ks_roofline_figure(rate / 1e9).text),
                    pixel(plot, log10(rate / fastest), log_giga(rate)),
                    pixel(plot, plot->x.high, log_giga(rate)), 0};
  line.indent = line.to.x - line.from.x - text_width(line.caption) - 4;
  return line;
}

static double angle_of(const roof_line *line) {
  return atan2(line->to.y - line->from.y, line->to.x - line->from.x);
}

static void put_caption(chart *plot, const roof_line *line) {
  double angle = angle_of(line), across = cos(angle), down = sin(angle);
  ks_point start = {line->from.x + line->indent * across, line->from.y + line->indent * down};
  put_text(plot, start,
           ks_format("dy=\"-6\" transform=\"rotate(%.1f %.1f %.1f)\" fill=\"%s\" " HALO,
                     angle * 180 / M_PI, start.x, start.y, colour_of(line->name)),
           line->caption);
  ks_point middle = {start.x + 10 * down, start.y - 10 * across};
  double width = text_width(line->caption);
  ks_placement_add_line(&plot->placement, middle,
                        (ks_point){middle.x + width * across, middle.y + width * down}, 12, false);
}

// Where a roof runs close to an earlier one, its caption moves along to clear that one's.
static void stagger(roof_line *lines, size_t count, double direction) {
  for (roof_line *line = lines; line < lines + count; line++)
    for (const roof_line *other = lines; other < line; other++) {
      if (fabs(line->from.y - other->from.y) * cos(angle_of(line)) >= LABEL_HEIGHT) continue;
      line->indent =
          other->indent + direction * (text_width((direction > 0 ? other : line)->caption) + LINE);
    }
}

static void put_roofs(chart *plot) {
  roof_line lines[KS_PRECISIONS + KS_MOST_CACHES + 1];
  size_t count = 0;
  for (size_t i = 0; i < KS_PRECISIONS; i++) lines[count++] = peak_of(plot, i);
  for (size_t i = 0; i < plot->ceilings->level_count; i++) lines[count++] = slope_of(plot, i);
  stagger(lines, KS_PRECISIONS, -1);
  stagger(lines + KS_PRECISIONS, count - KS_PRECISIONS, 1);
  for (size_t i = 0; i < count; i++) {
    bool is_main = i == KS_FP64 || i == count - 1;
    put_line(plot, lines[i].from, lines[i].to, colour_of(lines[i].name), is_main ? 2.5 : 1.3);
    ks_placement_add_line(&plot->placement, lines[i].from, lines[i].to, 4, true);
  }
  for (size_t i = 0; i < count; i++) put_caption(plot, &lines[i]);
}

static ks_point spot_of(const chart *plot, const ks_roofline_kernel *kernel) {
  return pixel(plot, logs_of(kernel).x, logs_of(kernel).y);
}

static double radius_of(const chart *plot, const ks_roofline_kernel *kernel) {
  return 3.5 + 6 * sqrt(kernel->seconds / plot->roofline->kernels.at[0].seconds);
}

static void put_spot(chart *plot, const ks_roofline_kernel *kernel) {
  ks_point at = spot_of(plot, kernel);
  ks_printf(&plot->out,
            "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"%s\" "
            "stroke=\"white\"><title>",
            at.x, at.y, radius_of(plot, kernel), colour_of(kernel->roof));
  ks_put_markup_text(&plot->out, kernel->name);
  ks_printf(&plot->out, ": %s, %s FLOP/B, %s GFLOP/s, %s of %s</title></circle>\n",
            ks_seconds(kernel->seconds).text,
            ks_roofline_figure(kernel->flops / kernel->bytes).text,
            ks_roofline_figure(kernel->flops / kernel->seconds / 1e9).text,
            ks_percent(kernel->share, 1).text, kernel->roof);
}

// In a crowd, standing next to a dot does not say that a label is its own.
static bool needs_leader(const chart *plot, const ks_roofline_kernel *kernel, ks_box label) {
  KS_EACH (other, plot->roofline->kernels) {
    if (!ks_roofline_draws(other)) continue;
    ks_point spot = spot_of(plot, other), end = ks_box_nearest(label, spot);
    double gap = hypot(end.x - spot.x, end.y - spot.y) - radius_of(plot, other);
    if (other == kernel ? gap > 6 : gap < 9) return true;
  }
  return false;
}

static bool put_label(chart *plot, const ks_roofline_kernel *kernel) {
  const char *text = ks_text_elided(kernel->name, LONGEST_LABEL);
  ks_point spot = spot_of(plot, kernel), size = {text_width(text) + 4, LABEL_HEIGHT};
  double radius = radius_of(plot, kernel);
  ks_box box;
  if (!ks_placement_take(&plot->placement, spot, radius, size, &box)) return false;
  if (needs_leader(plot, kernel, box)) put_line(plot, spot, ks_box_nearest(box, spot), FAINT, 0.8);
  // Anchored at the side of the spot, so that a narrower font leaves no gap there.
  bool is_right = box.left >= spot.x, is_left = box.right <= spot.x;
  double x = is_right ? box.left + 2 : is_left ? box.right - 2 : (box.left + box.right) / 2;
  put_text(plot, (ks_point){x, box.bottom - 3.5},
           ks_format("class=\"kernel\" text-anchor=\"%s\" " HALO, is_right  ? "start"
                                                                  : is_left ? "end"
                                                                            : "middle"),
           text);
  return true;
}

// The longest kernels choose first. Returns how many got no label.
static size_t put_kernels(chart *plot) {
  size_t drawn = 0, labelled = 0;
  KS_EACH (kernel, plot->roofline->kernels)
    if (ks_roofline_draws(kernel))
      ks_placement_add_spot(&plot->placement, spot_of(plot, kernel), radius_of(plot, kernel));
  KS_EACH (kernel, plot->roofline->kernels)
    if (ks_roofline_draws(kernel) && drawn++ < MOST_LABELS) labelled += put_label(plot, kernel);
  KS_EACH (kernel, plot->roofline->kernels)
    if (ks_roofline_draws(kernel)) put_spot(plot, kernel);
  return drawn - labelled;
}

bool ks_roofline_save_plot(const ks_roofline *roofline, const char *path, ks_error *error) {
  enum { NOTES_TOP = BOTTOM + 70 };
  chart plot = {.roofline = roofline,
                .ceilings = &roofline->ceilings,
                .placement.frame = {LEFT + 2, TOP, RIGHT, BOTTOM - 2}};
  choose_axes(&plot);
  put_frame(&plot);
  put_roofs(&plot);
  size_t unlabelled = put_kernels(&plot);
  ks_strings notes = ks_roofline_notes(roofline);
  KS_APPEND(notes, ks_format("A larger dot took more time; its colour is that of its roof.%s",
                             unlabelled ? " Point at a dot without a label for its name." : ""));
  for (size_t i = 0; i < notes.count; i++)
    put_text(&plot, (ks_point){LEFT, NOTES_TOP + (double)i * LINE},
             "font-size=\"11\" fill=\"" FAINT "\"", notes.at[i]);

  ks_buffer svg = {0};
  size_t height = NOTES_TOP + notes.count * LINE;
  ks_printf(&svg,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
            "viewBox=\"0 0 %d %zu\" font-family=\"sans-serif\" font-size=\"12\" fill=\"" INK "\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n",
            WIDTH, height, WIDTH, height, ks_buffer_text(&plot.out));
  bool saved = ks_file_write(path, &svg, error);
  ks_buffer_free(&svg);
  ks_buffer_free(&plot.out);
  free(plot.placement.obstacles.at);
  free(notes.at);
  return saved;
}
