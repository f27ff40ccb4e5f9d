#include "report/page.h"

#include "base/intern.h"
#include "base/printable.h"

#include <ctype.h>
#include <string.h>

enum { GUTTER = 2, MOST_COLUMNS = 64, SHORTEST_NAME = 12, DEEPEST_INDENT = 120 };

ks_page ks_page_open(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  return (ks_page){.out = out,
                   .profile = profile,
                   .style = style,
                   .names = ks_names_of(profile, style->full_names)};
}

void ks_page_close(ks_page *page) {
  ks_names_free(&page->names);
  ks_map_free(&page->elisions);
}

static void set_tone(ks_page *page, ks_tone tone) {
  static const char *const codes[] = {"0", "1", "2", "1;31"};
  if (page->style->color) ks_printf(page->out, "\033[%sm", codes[tone]);
}

void ks_page_gap(ks_page *page) {
  if (!page->typesetter) ks_put(page->out, "\n");
}

static void put_wrapped(ks_page *page, const char *text) {
  size_t indent = strspn(text, " "), column = indent, width = page->style->width;
  ks_put_repeated(page->out, ' ', indent);
  for (const char *at = text + indent; *at;) {
    size_t spaces = strspn(at, " "), length = strcspn(at + spaces, " ");
    const char *word = ks_intern_bytes(at + spaces, length);
    at += spaces + length;
    if (!page->style->full_names && width > indent + GUTTER + SHORTEST_NAME)
      word = ks_text_elided(word, width - indent - GUTTER);
    if (column > indent && column + spaces + ks_text_width(word) > width) {
      ks_put(page->out, "\n");
      column = 0;
      spaces = indent + GUTTER;
    }
    ks_put_repeated(page->out, ' ', spaces);
    ks_put(page->out, word);
    column += spaces + ks_text_width(word);
  }
}

void ks_page_say(ks_page *page, ks_tone tone, const char *format, ...) {
  ks_buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  ks_vprintf(&text, format, arguments);
  va_end(arguments);
  if (page->typesetter) {
    page->typesetter->say(page, tone, ks_buffer_intern(&text));
    return;
  }
  if (tone != KS_PLAIN) set_tone(page, tone);
  if (page->style->width)
    put_wrapped(page, ks_buffer_text(&text));
  else
    ks_put(page->out, ks_buffer_text(&text));
  if (tone != KS_PLAIN) set_tone(page, KS_PLAIN);
  ks_put(page->out, "\n");
  ks_buffer_free(&text);
}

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
    if (widths[i]) widths[i] = GUTTER + KS_MAX(widths[i], ks_text_width(grid->columns[i].title));
    total += widths[i];
  }
  size_t wanted = 0;
  KS_EACH (row, grid->rows)
    wanted = KS_MAX(wanted, GUTTER + row->indent + strlen(row->name) + strlen(row->note));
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
    note = left >= SHORTEST_NAME ? ks_text_elided(note, left) : "";
  }
  ks_put_repeated(page->out, ' ', GUTTER + indent);
  ks_put(page->out, fitted(page, ks_intern(row->name), room - KS_MIN(room, ks_text_width(note))));
  if (*note) {
    set_tone(page, KS_FAINT);
    ks_put(page->out, note);
    set_tone(page, KS_PLAIN);
  }
  ks_put(page->out, "\n");
}

static void print_grid(ks_page *page, const ks_grid *grid) {
  size_t widths[MOST_COLUMNS] = {0}, count = column_count(grid), page_width = page->style->width;
  size_t used = fit_columns(grid, page_width, widths) + GUTTER;
  size_t room = page_width ? KS_MAX(page_width, used + SHORTEST_NAME) - used : SIZE_MAX;
  if (grid->rows.count && grid->title) {
    set_tone(page, KS_STRONG);
    for (size_t i = 0; i < count; i++)
      if (widths[i]) ks_printf(page->out, "%*s", (int)widths[i], grid->columns[i].title);
    ks_printf(page->out, "%*s%s", GUTTER, "", ks_text_elided(grid->title, room));
    set_tone(page, KS_PLAIN);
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
