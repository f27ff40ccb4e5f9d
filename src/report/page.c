#include "report/page.h"

#include "base/intern.h"
#include "base/printable.h"

#include <string.h>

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

void ks_page_set_tone(ks_page *page, ks_tone tone) {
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
    if (!page->style->full_names && width > indent + KS_GUTTER + KS_SHORTEST_NAME)
      word = ks_text_elided(word, width - indent - KS_GUTTER);
    if (column > indent && column + spaces + ks_text_width(word) > width) {
      ks_put(page->out, "\n");
      column = 0;
      spaces = indent + KS_GUTTER;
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
  if (tone != KS_PLAIN) ks_page_set_tone(page, tone);
  if (page->style->width)
    put_wrapped(page, ks_buffer_text(&text));
  else
    ks_put(page->out, ks_buffer_text(&text));
  if (tone != KS_PLAIN) ks_page_set_tone(page, KS_PLAIN);
  ks_put(page->out, "\n");
  ks_buffer_free(&text);
}
