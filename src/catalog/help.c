#include "catalog/help.h"

#include "base/intern.h"
#include "base/text.h"
#include "catalog/options.h"

#include <string.h>

enum { MARGIN = 28, WIDTH = 80 };

void ks_put_help_entry(ks_buffer *out, const char *term, const char *description) {
  ks_printf(out, "  %s", term);
  size_t column = 2 + strlen(term);
  ks_strings words = ks_split(description, " ");
  KS_EACH (word, words) {
    if (word == words.at ? column >= MARGIN - 1 : column + 1 + strlen(*word) > WIDTH) {
      ks_put(out, "\n");
      column = 0;
    }
    size_t gap = column < MARGIN ? MARGIN - column : 1;
    ks_printf(out, "%*s%s", (int)gap, "", *word);
    column += gap + strlen(*word);
  }
  ks_put(out, "\n");
  free(words.at);
}

void ks_put_option_help(ks_buffer *out, unsigned uses, ks_entry_writer *put_entry) {
  for (const ks_option *option = ks_option_table; option < ks_option_table + KS_OPTION_COUNT;
       option++) {
    if (!(option->uses & uses)) continue;
    const char *letter = option->letter ? ks_format("-%c, ", option->letter) : "";
    bool has_default = *option->fallback && option->type != KS_TYPE_SWITCH;
    put_entry(out, ks_format("%s--%s %s", letter, ks_option_flag(option), option->value),
              has_default ? ks_format("%s Default: %s.", option->help, option->fallback)
                          : option->help);
  }
}
