// The ceilings and the kernels as text.
#include "base/intern.h"
#include "report/page.h"
#include "roofline/show.h"
#include "toolkit/output.h"

#include <stdio.h>

enum { DEFAULT_ROWS = 20 };

ks_style ks_roofline_style(const ks_options *options, int descriptor) {
  ks_style style = ks_style_for(options, NULL, descriptor);
  if (!options->given[KS_OPTION_rows]) style.rows = DEFAULT_ROWS;
  return style;
}

ks_figure ks_roofline_figure(double value) {
  ks_figure figure;
  bool is_plain_integer = value >= 999.5 && value < 1e7;
  snprintf(figure.text, sizeof figure.text, is_plain_integer ? "%.0f" : "%.3g", value);
  return figure;
}

static ks_figure giga(double rate) { return ks_roofline_figure(rate / 1e9); }

static void put_ceilings(ks_page *page, const ks_ceilings *ceilings) {
  const ks_column columns[] = {
      {"GFLOP/s", 0}, {"GB/s", 0}, {"ridge FLOP/B", 1}, {"working set", 2}, {0}};
  ks_grid grid = {.title = "Roof", .columns = columns};
  for (size_t i = 0; i < KS_PRECISIONS; i++)
    KS_GRID_ROW(&grid, ((ks_grid_row){.name = ks_peak_name(i), .note = ""}),
                giga(ceilings->peaks[i]), KS_BLANK, KS_BLANK, KS_BLANK);
  for (size_t i = 0; i < ceilings->level_count; i++) {
    ks_bandwidth level = ceilings->levels[i];
    KS_GRID_ROW(&grid, ((ks_grid_row){.name = ks_level_name(ceilings, i), .note = ""}), KS_BLANK,
                giga(level.rate), ks_roofline_figure(ceilings->peaks[KS_FP64] / level.rate),
                level.working_set > 0 ? ks_bytes(level.working_set) : KS_BLANK);
  }
  ks_page_put_grid(page, &grid);
}

static void put_kernels(ks_page *page, const ks_roofline *roofline) {
  const ks_column columns[] = {{"time", 1}, {"FLOP/B", 0},  {"GFLOP/s", 0}, {"GB/s", 2},
                               {"roof", 0}, {"reached", 0}, {"figures", 3}, {0}};
  ks_grid grid = {.title = "Label", .columns = columns};
  KS_EACH (kernel, roofline->kernels) {
    bool is_timed = kernel->seconds > 0;
    ks_grid_row row = {
        .name = kernel->name,
        .note = kernel->kind == KS_FOR ? "" : ks_format(" [%s]", ks_kind_name(kernel->kind))};
    KS_GRID_ROW(&grid, row, is_timed ? ks_seconds(kernel->seconds) : KS_BLANK,
                kernel->bytes > 0 ? ks_roofline_figure(kernel->flops / kernel->bytes) : KS_BLANK,
                is_timed ? giga(kernel->flops / kernel->seconds) : KS_BLANK,
                is_timed ? giga(kernel->bytes / kernel->seconds) : KS_BLANK,
                kernel->roof ? ks_word(kernel->roof) : ks_word(kernel->is_on_gpu ? "(GPU)" : ""),
                kernel->roof ? ks_percent(kernel->share, 1) : KS_BLANK,
                ks_word(kernel->is_declared ? "declared" : "counted"));
  }
  ks_page_gap(page);
  ks_page_put_grid(page, &grid);
}

void ks_roofline_put_tables(ks_buffer *out, const ks_roofline *roofline, const ks_style *style) {
  ks_profile none = ks_profile_empty();
  ks_page page = ks_page_open(out, &none, style);
  ks_page_say(&page, KS_STRONG, "Ceilings of %s", ks_roofline_machine(&roofline->ceilings));
  ks_page_gap(&page);
  put_ceilings(&page, &roofline->ceilings);
  if (roofline->kernels.count) put_kernels(&page, roofline);
  ks_strings notes = ks_roofline_notes(roofline);
  if (notes.count) ks_page_gap(&page);
  KS_EACH (note, notes) ks_page_say(&page, KS_PLAIN, "%s", *note);
  free(notes.at);
  ks_page_close(&page);
  ks_profile_free(&none);
}
