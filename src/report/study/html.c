// A study as one page without scripts: the text layout's paragraphs and tables, and plots.
#include "report/study/parts.h"

#include "base/printable.h"
#include "base/text.h"

// Made by cmake/KscopePage.cmake from the colours of the profile's page.
extern const unsigned char ks_html_colors[];

static const char style_sheet[] =
    "body { margin: 0 auto; padding: 16px 24px 48px; max-width: 1280px; background: var(--page);"
    " color: var(--text); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }\n"
    "h1 { font-size: 24px; margin: 8px 0 } h1 span { color: var(--faint); font-weight: normal }\n"
    "h2 { font-size: 20px; margin: 36px 0 8px; border-bottom: 1px solid var(--line) }\n"
    "h3 { font-size: 17px; margin: 24px 0 6px }\n"
    "p { margin: 6px 0 } p.faint { color: var(--faint); margin: 2px 0 } p.alarm { color: "
    "var(--alarm) }\n"
    "p.inner { margin-left: 18px }\n"
    "table { border-collapse: collapse; margin: 16px 0 8px; background: var(--panel);"
    " border: 1px solid var(--line); font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 3px 12px; text-align: right; white-space: nowrap }\n"
    "th { border-bottom: 1px solid var(--line) } td span { color: var(--faint) }\n"
    "tr > :first-child { text-align: left; white-space: normal }\n"
    ".plots { display: grid; gap: 16px; margin: 16px 0; align-items: start;"
    " grid-template-columns: repeat(auto-fill, minmax(min(480px, 100%), 1fr)) }\n"
    "figure { margin: 0; padding: 6px; background: white; border: 1px solid var(--line); "
    "break-inside: avoid }\n"
    "figure svg { display: block; width: 100%; height: auto }\n"
    "figure a { display: block; text-align: right; font-size: 12px; color: var(--accent) }\n"
    "@media print { figure a { display: none } }\n";

static void put_element(ks_buffer *out, const char *tag, const char *attributes, const char *text) {
  ks_printf(out, "<%s%s>", tag, attributes);
  ks_put_markup_text(out, text);
  ks_printf(out, "</%s>", tag);
}

static void say(ks_page *page, ks_tone tone, const char *text) {
  static const char *const classes[] = {[KS_PLAIN] = "",
                                        [KS_STRONG] = "",
                                        [KS_FAINT] = " class=\"faint\"",
                                        [KS_ALARM] = " class=\"alarm\""};
  size_t indent = strspn(text, " ");
  if (tone == KS_STRONG && ks_starts_with(text, KS_SERIES_MARK))
    put_element(page->out, "h2", "", text + strlen(KS_SERIES_MARK));
  else
    put_element(page->out, tone == KS_STRONG ? "h3" : "p",
                indent > KS_GUTTER ? " class=\"faint inner\"" : classes[tone], text + indent);
  ks_put(page->out, "\n");
}

static void put_grid(ks_page *page, const ks_grid *grid) {
  size_t width = grid->cells.count / grid->rows.count;
  bool *is_used = ks_zeroed(width, sizeof *is_used);
  for (size_t i = 0; width && i < grid->cells.count; i++)
    is_used[i % width] |= *grid->cells.at[i].text != 0;
  ks_put(page->out, "<table>\n<tr>");
  put_element(page->out, "th", "", grid->title);
  for (size_t i = 0; i < width; i++)
    if (is_used[i]) put_element(page->out, "th", "", grid->columns[i].title);
  const ks_figure *cell = grid->cells.at;
  KS_EACH (row, grid->rows) {
    ks_put(page->out, "</tr>\n<tr><td>");
    ks_put_markup_text(page->out, row->name);
    if (*row->note) put_element(page->out, "span", "", row->note);
    ks_put(page->out, "</td>");
    for (size_t i = 0; i < width; i++, cell++)
      if (is_used[i]) put_element(page->out, "td", "", cell->text);
  }
  ks_put(page->out, "</tr>\n</table>\n");
  free(is_used);
}

void ks_study_html(ks_buffer *out, const ks_study *study, const ks_style *style) {
  static const ks_typesetter typesetter = {.say = say, .put_grid = put_grid};
  ks_study_page page = {
      {.out = out, .style = style, .typesetter = &typesetter}, study, ks_draw_study};
  ks_put(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
              "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
  put_element(out, "title", "", ks_study_title(study));
  ks_printf(out, "\n<style>\n%s%s</style>\n</head>\n<body>\n<h1>", (const char *)ks_html_colors,
            style_sheet);
  ks_put_markup_text(out, ks_study_title(study));
  ks_printf(out, "<span>, from %zu runs</span></h1>\n", study->runs.count);
  ks_put_study(&page);
  ks_put(out, "</body>\n</html>\n");
  ks_page_close(&page.page);
}
