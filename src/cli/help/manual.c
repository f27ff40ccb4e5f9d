#include "cli/help/manual.h"

#include "base/intern.h"
#include "cli/aliases.h"
#include "cli/help/vocabulary.h"
#include "cli/verbs.h"

#include <ctype.h>

// A line of text that roff shows as it is, so that flags can be searched for and copied.
static void put_line(ks_buffer *out, const char *text) {
  if (*text == '.') ks_put(out, "\\&");
  for (; *text; text++) {
    if (*text == '-')
      ks_put(out, "\\-");
    else if (*text == '\\')
      ks_put(out, "\\e");
    else if (*text == '\'')
      ks_put(out, "\\(aq");
    else
      ks_put_bytes(out, text, 1);
  }
  ks_put(out, "\n");
}

static void put_capitals(ks_buffer *out, const char *text) {
  for (; *text; text++) ks_printf(out, "%c", toupper((unsigned char)*text));
}

static void put_section(ks_buffer *out, const char *title) {
  ks_put(out, ".SH ");
  put_capitals(out, title);
  ks_put(out, "\n");
}

static void put_entry(ks_buffer *out, const char *term, const char *description) {
  ks_put(out, ".TP\n.B ");
  put_line(out, term);
  put_line(out, description);
}

static void put_head(ks_buffer *out, const char *page, const char *summary, const char *command,
                     const char *usage) {
  ks_put(out, ".TH ");
  put_capitals(out, page);
  ks_put(out, " 1 \"\" \"kscope " KS_VERSION "\" \"kscope manual\"\n.nh\n.ad l\n");
  put_section(out, "Name");
  put_line(out, ks_format("%s - %s", page, summary));
  put_section(out, "Synopsis");
  ks_printf(out, ".B %s\n", command);
  put_line(out, usage);
}

static void put_variables(ks_buffer *out) {
  put_section(out, "Environment");
  put_line(out, "Each option has a variable, which also applies when Kokkos loads libkscope.so "
                "without this command. A flag beats its variable.");
  for (size_t i = 0; i < KS_OPTION_COUNT; i++) {
    const ks_option *option = &ks_option_table[i];
    if (option->uses & KS_FOR_RUN)
      put_entry(out, ks_option_variable(option, KS_VARIABLE_PREFIX),
                ks_format("--%s", ks_option_flag(option)));
  }
}

static void put_verb_page(ks_buffer *out, const ks_verb *verb) {
  put_head(out, ks_format("kscope-%s", verb->name), verb->summary,
           ks_format("kscope %s", verb->name), verb->usage);
  if (verb->option_uses) put_section(out, "Options");
  ks_put_option_help(out, verb->option_uses, put_entry);
  for (size_t i = 0; i < KS_VOCABULARY_COUNT; i++) {
    if (!(verb->option_uses & ks_vocabularies[i].uses)) continue;
    put_section(out, ks_vocabularies[i].title);
    ks_vocabularies[i].put(out, put_entry);
  }
  if (verb->option_uses & KS_FOR_RUN) put_variables(out);
  put_section(out, "See also");
  ks_put(out, ".BR kscope (1)\n");
}

static void put_main_page(ks_buffer *out) {
  put_head(out, "kscope", "shows where a Kokkos program spends its time and memory", "kscope",
           "COMMAND ...");
  put_section(out, "Commands");
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++)
    put_entry(out, ks_format("kscope %s %s", (*verb)->name, (*verb)->usage), (*verb)->summary);
  put_section(out, "Drop-in commands");
  for (const ks_alias *alias = ks_aliases; alias->name; alias++)
    put_entry(out, alias->name, alias->summary);
  put_section(out, "Exit status");
  put_line(out, "kscope run " KS_EXIT_STATUS_HELP);
  put_section(out, "See also");
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++)
    ks_printf(out, ".BR kscope\\-%s (1)%s\n", (*verb)->name, verb[1] ? "," : "");
  ks_put(out, ".PP\n");
  put_line(out, "The full manual is in share/doc/kscope, under the prefix of the installation.");
}

int ks_print_manual(void) {
  ks_buffer page = {0};
  put_main_page(&page);
  return ks_finish_with(&page);
}

int ks_save_manual(const char *folder) {
  ks_buffer page = {0};
  put_main_page(&page);
  int status = ks_finish_into(&page, ks_format("%s/kscope.1", folder));
  for (const ks_verb *const *verb = ks_verbs; *verb && status == KS_EXIT_OK; verb++) {
    put_verb_page(&page, *verb);
    status = ks_finish_into(&page, ks_format("%s/kscope-%s.1", folder, (*verb)->name));
  }
  return status;
}
