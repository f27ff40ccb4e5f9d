// Tables that fit the terminal: spare columns go, and then names are shortened.
#include "report/page.h"

#include "base/intern.h"
#include "base/printable.h"

#include <ctype.h>
#include <string.h>

enum { MOST_COLUMNS = 64, DEEPEST_INDENT = 120 };

static size_t column_count(const ks_grid *grid) {
  size_t count = 0;
  while (grid->columns[count].title && count < MOST_COLUMNS) count++;
  return count;
}

void ks_grid_add(ks_grid *grid, ks_grid_row row, const ks_figure *cells) {
  for (size_t i = 0, count = column_count(grid); i < count; i++) KS_APPEND(grid->cells, cells[i]);
  KS_APPEND(grid->rows, row);
}

// Fills in each column's width with its gutter, or 0 if it is left out, and returns their sum.
static size_t fit_columns(const ks_grid *grid, size_t page_width, size_t *widths) {
  size_t count = column_count(grid), total = 0;
  for (size_t i = 0; count && i < grid->cells.count; i++)
    widths[i % count] = KS_MAX(widths[i % count], strlen(grid->cells.at[i].text));
  for (size_t i = 0; i < count; i++) {
    if (widths[i]) widths[i] = KS_GUTTER + KS_MAX(widths[i], ks_text_width(grid->columns[i].title));
    total += widths[i];
  }
  size_t wanted = 0;
  KS_EACH (row, grid->rows)
    wanted = KS_MAX(wanted, KS_GUTTER + row->indent + strlen(row->name) + strlen(row->note));
  while (page_width && total + KS_MIN(wanted, page_width * 2 / 5) > page_width) {
    size_t sparest = 0;
    int spare = 0;
    for (size_t i = 0; i < count; i++)
      if (widths[i] && grid->columns[i].spare > spare) spare = grid->columns[sparest = i].spare;
    if (!spare) break;
    total -= widths[sparest];
    widths[sparest] = 0;
  }
  return total;
}

// Kokkos's own long words go first, since they would crowd out the label of the View.
static const char *abbreviated(const char *name, size_t room) {
  static const char *const shorter[][2] = {{"Kokkos::View::initialization", "View init"},
                                           {"Kokkos::", ""},
                                           {" via memset", ""},
                                           {" [Host]", ""},
                                           {" [Host]", ""}};
  for (size_t i = 0; i < KS_COUNT(shorter) && ks_text_width(name) > room; i++) {
    const char *at = strstr(name, shorter[i][0]);
    bool is_inside_word =
        at && at > name && *at != ' ' && (isalnum((unsigned char)at[-1]) || at[-1] == '_');
    if (at && !is_inside_word)
      name =
          ks_format("%.*s%s%s", (int)(at - name), name, shorter[i][1], at + strlen(shorter[i][0]));
  }
  return name;
}

// Two names that lose what told them apart get a number instead.
static const char *fitted(ks_page *page, const char *name, size_t room) {
  if (page->style->full_names || !page->style->width) return name;
  const char *elided = ks_text_elided(abbreviated(name, room), room);
  size_t *number = ks_map_at(&page->elisions, (ks_key){elided, name, 0});
  if (!*number) *number = ++*ks_map_at(&page->elisions, (ks_key){elided, NULL, 0});
  if (*number == 1) return elided;
  const char *mark = ks_format("~%zu", *number);
  return ks_format("%s%s", ks_text_elided(elided, room - KS_MIN(room, strlen(mark))), mark);
}

static void put_name(ks_page *page, const ks_grid_row *row, size_t room) {
  size_t indent = KS_MIN(row->indent, KS_MIN(room / 3, DEEPEST_INDENT));
  room -= indent;
  const char *note = row->note;
  size_t name_width = ks_text_width(row->name), note_width = ks_text_width(note);
  if (name_width + note_width > room && note_width > room / 3 && !page->style->full_names) {
    size_t left = room - KS_MIN(room, name_width);
    note = left >= KS_SHORTEST_NAME ? ks_text_elided(note, left) : "";
  }
  ks_put_repeated(page->out, ' ', KS_GUTTER + indent);
  ks_put(page->out, fitted(page, ks_intern(row->name), room - KS_MIN(room, ks_text_width(note))));
  if (*note) {
    ks_page_set_tone(page, KS_FAINT);
    ks_put(page->out, note);
    ks_page_set_tone(page, KS_PLAIN);
  }
  ks_put(page->out, "\n");
}

static void print_grid(ks_page *page, const ks_grid *grid) {
  size_t widths[MOST_COLUMNS] = {0}, count = column_count(grid), page_width = page->style->width;
  size_t used = fit_columns(grid, page_width, widths) + KS_GUTTER;
  size_t room = page_width ? KS_MAX(page_width, used + KS_SHORTEST_NAME) - used : SIZE_MAX;
  if (grid->rows.count && grid->title) {
    ks_page_set_tone(page, KS_STRONG);
    for (size_t i = 0; i < count; i++)
      if (widths[i]) ks_printf(page->out, "%*s", (int)widths[i], grid->columns[i].title);
    ks_printf(page->out, "%*s%s", KS_GUTTER, "", ks_text_elided(grid->title, room));
    ks_page_set_tone(page, KS_PLAIN);
    ks_put(page->out, "\n");
  }
  const ks_figure *cell = grid->cells.at;
  KS_EACH (row, grid->rows) {
    for (size_t i = 0; i < count; i++, cell++)
      if (widths[i]) ks_printf(page->out, "%*s", (int)widths[i], cell->text);
    put_name(page, row, room);
  }
}

void ks_page_put_grid(ks_page *page, ks_grid *grid) {
  if (!page->typesetter)
    print_grid(page, grid);
  else if (grid->rows.count)
    page->typesetter->put_grid(page, grid);
  free(grid->cells.at);
  free(grid->rows.at);
}
