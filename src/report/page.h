// Typesetting for the layouts that people read: prose that wraps, and tables that fit the terminal.
#pragma once

#include "analysis/names.h"
#include "base/units.h"
#include "report/report.h"

typedef struct ks_typesetter ks_typesetter;

typedef struct {
  ks_buffer *out;
  const ks_profile *profile;
  const ks_style *style;
  ks_names names;
  ks_map elisions;                 // numbers the names that are elided alike
  const ks_typesetter *typesetter; // NULL for a terminal
} ks_page;

typedef enum { KS_PLAIN, KS_STRONG, KS_FAINT, KS_ALARM } ks_tone;

enum { KS_GUTTER = 2, KS_SHORTEST_NAME = 12 };

ks_page ks_page_open(ks_buffer *out, const ks_profile *profile, const ks_style *style);
void ks_page_close(ks_page *page);
// One paragraph of printable text. Its leading spaces indent every line.
KS_PRINTF(3) void ks_page_say(ks_page *page, ks_tone tone, const char *format, ...);
void ks_page_gap(ks_page *page);
void ks_page_set_tone(ks_page *page, ks_tone tone);

typedef struct {
  const char *title;
  int spare; // on a narrow page, the column with the highest number goes first; 0 always stays
} ks_column;

typedef struct {
  size_t indent;
  const char *name, *note;
} ks_grid_row;

// Figures on the left and a name on the right. A column whose cells are all empty is left out.
typedef struct {
  const char *title;        // over the names
  const ks_column *columns; // ends with {0}
  KS_ARRAY(ks_figure) cells;
  KS_ARRAY(ks_grid_row) rows;
} ks_grid;

// Adds a row with one cell for each column.
#define KS_GRID_ROW(grid, row, ...) ks_grid_add(grid, row, (const ks_figure[]){__VA_ARGS__})
void ks_grid_add(ks_grid *grid, ks_grid_row row, const ks_figure *cells);
// Prints the grid if it has rows, and frees it.
void ks_page_put_grid(ks_page *page, ks_grid *grid);

// Takes a page's paragraphs and grids whole, for a medium that does its own fitting.
struct ks_typesetter {
  void (*say)(ks_page *page, ks_tone tone, const char *text);
  void (*put_grid)(ks_page *page, const ks_grid *grid);
};

#define KS_BLANK ((ks_figure){""})
