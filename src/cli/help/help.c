// kscope help: the verbs, one verb's options, or the reference page that docs/options.md holds.
// Its topics `man` and `complete` serve the build and the shell.
#include "catalog/help.h"

#include "base/intern.h"
#include "base/text.h"
#include "cli/aliases.h"
#include "cli/help/completion.h"
#include "cli/help/manual.h"
#include "cli/help/vocabulary.h"
#include "cli/verbs.h"

#include <string.h>

void ks_put_verb_help(ks_buffer *out, const ks_verb *verb) {
  ks_printf(out, "usage: kscope %s %s\n\n%s\n", verb->name, verb->usage, verb->summary);
  if (verb->option_uses) ks_put(out, "\nOptions:\n");
  ks_put_option_help(out, verb->option_uses, ks_put_help_entry);
  for (size_t i = 0; i < KS_VOCABULARY_COUNT; i++) {
    if (!(verb->option_uses & ks_vocabularies[i].uses)) continue;
    ks_printf(out, "\n%s:\n", ks_vocabularies[i].title);
    ks_vocabularies[i].put(out, ks_put_help_entry);
  }
}

static void put_table_row(ks_buffer *out, const char *term, const char *description) {
  ks_printf(out, "| `%s` | %s |\n", term, description);
}

static void put_option_row(ks_buffer *out, const ks_option *option) {
  ks_strings choices = ks_split(option->value, "|"), verbs = {0};
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++)
    if ((*verb)->option_uses & option->uses) KS_APPEND(verbs, (*verb)->name);
  ks_printf(out, "| `%s--%s%s%s` | %s | %s | %s | %s |\n",
            option->letter ? ks_format("-%c`, `", option->letter) : "", ks_option_flag(option),
            *option->value ? " " : "", ks_join(&choices, "\\|"),
            option->uses & KS_FOR_RUN
                ? ks_format("`%s`", ks_option_variable(option, KS_VARIABLE_PREFIX))
                : "",
            ks_join(&verbs, ", "), option->fallback, option->help);
  free(choices.at);
  free(verbs.at);
}

static void put_reference(ks_buffer *out) {
  ks_put(
      out,
      "# Options\n\n<!-- Made by `kscope help reference`, from the tables in src/. -->\n\n"
      "An option is a flag, a variable, or a word such as `threshold=1` in `--kokkos-tools-args`.\n"
      "A flag beats the tools-args, which beat a variable, which beats a drop-in library's name.\n"
      "Variables configure recording only. Names ignore case and treat `-` and `_` alike. A "
      "switch\n"
      "takes 1/0, on/off, true/false or yes/no. A bad name or value stops `kscope run` before the\n"
      "job starts; inside a running job it gives a warning.\n\n"
      "| Flag | Variable | Commands | Default | Meaning |\n|---|---|---|---|---|\n");
  for (size_t i = 0; i < KS_OPTION_COUNT; i++)
    if (ks_option_table[i].uses != KS_INTERNAL) put_option_row(out, &ks_option_table[i]);
  ks_put(out, "\n## Commands\n\n| Command | What it does |\n|---|---|\n");
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++)
    put_table_row(out, ks_format("kscope %s %s", (*verb)->name, (*verb)->usage), (*verb)->summary);
  for (const ks_alias *alias = ks_aliases; alias->name; alias++)
    put_table_row(out, alias->name, alias->summary);
  ks_put(out, "\n`kscope run` " KS_EXIT_STATUS_HELP "\n");
  ks_put(out, "\n## Tools\n\n| Name | What it does |\n|---|---|\n");
  ks_vocabularies[KS_TOOL_NAMES].put(out, put_table_row);
  ks_put(out, "\n## Formats\n\n| Name | Layout |\n|---|---|\n");
  ks_vocabularies[KS_FORMAT_NAMES].put(out, put_table_row);
  ks_put(out, "\n## Formats of a timeline\n\n| Name | Layout |\n|---|---|\n");
  ks_vocabularies[KS_TIMELINE_FORMAT_NAMES].put(out, put_table_row);
}

static void put_overview(ks_buffer *out) {
  ks_put(out, "kscope shows where a Kokkos program spends its time and memory.\n\n"
              "usage: kscope COMMAND ...\n\n");
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++)
    ks_put_help_entry(out, (*verb)->name, (*verb)->summary);
}

static int help(ks_options *flags, const ks_strings *topics) {
  ks_buffer text = {0};
  if (!topics->count) {
    put_overview(&text);
  } else if (strcmp(topics->at[0], "reference") == 0) {
    put_reference(&text);
  } else if (strcmp(topics->at[0], "man") == 0) {
    return topics->count > 1 ? ks_save_manual(topics->at[1]) : ks_print_manual();
  } else if (strcmp(topics->at[0], "complete") == 0) {
    ks_put_completions(&text, topics->at + 1, topics->count - 1);
  } else {
    const ks_verb *verb = ks_verb_named(topics->at[0]);
    if (!verb) return KS_EXIT_BAD_INPUT;
    ks_put_verb_help(&text, verb);
  }
  return ks_finish_with(&text);
}

const ks_verb ks_verb_help = {
    .name = "help",
    .usage = "[COMMAND]",
    .summary = "Lists the commands, or the options of one.",
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = help,
};
