#include "report/markdown.h"

#include <string.h>

// Users' text must make no markup, link, mention or emoji. GitHub finds a mention even after a
// backslash, so an invisible joiner follows the characters that start those.
static void put_text(ks_buffer *out, const char *text) {
  for (; *text; text++) {
    if (strchr("\\`*_[]<>|~&$#!", *text)) ks_put(out, "\\");
    ks_put_bytes(out, text, 1);
    bool starts_link = *text == '@' || *text == '#' || (*text == ':' && text[1] != ' ') ||
                       strncmp(text, "www.", strlen("www.")) == 0;
    if (starts_link) ks_put(out, "&#8288;");
  }
}

// An indented paragraph is an item of a list.
static void say(ks_page *page, ks_tone tone, const char *text) {
  size_t indent = strspn(text, " ");
  const char *mark = tone == KS_STRONG || tone == KS_ALARM ? "**" : "";
  ks_printf(page->out, "%s%s", indent && tone != KS_FAINT ? "- " : "", mark);
  put_text(page->out, text + indent);
  ks_printf(page->out, "%s\n\n", mark);
}

static bool has_cells(const ks_grid *grid, size_t column, size_t count) {
  for (size_t i = column; i < grid->cells.count; i += count)
    if (*grid->cells.at[i].text) return true;
  return false;
}

static void put_grid(ks_page *page, const ks_grid *grid) {
  ks_buffer *out = page->out, rule = {0};
  size_t count = grid->cells.count / grid->rows.count;
  bool *is_shown = ks_zeroed(count, sizeof *is_shown);
  ks_printf(out, "| %s |", grid->title ? grid->title : "");
  for (size_t i = 0; i < count; i++) {
    if (!(is_shown[i] = has_cells(grid, i, count))) continue;
    ks_printf(out, " %s |", grid->columns[i].title);
    ks_put(&rule, "--:|");
  }
  ks_printf(out, "\n|:--|%s\n", ks_buffer_intern(&rule));
  const ks_figure *cell = grid->cells.at;
  KS_EACH (row, grid->rows) {
    ks_put(out, row->indent ? "| &emsp;" : "| ");
    put_text(out, row->name);
    put_text(out, row->note);
    for (size_t i = 0; i < count; i++, cell++)
      if (is_shown[i]) ks_printf(out, " | %s", cell->text);
    ks_put(out, " |\n");
  }
  ks_put(out, "\n");
  free(is_shown);
}

const ks_typesetter ks_markdown = {say, put_grid};
