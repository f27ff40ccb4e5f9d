#include "cli/help/completion.h"

#include "base/intern.h"
#include "base/spelling.h"
#include "base/text.h"
#include "cli/help/vocabulary.h"
#include "cli/verbs.h"

#include <string.h>

// The option that a word such as --rows, --rows=5 or -o names, if the verb has it.
static const ks_option *option_of(const ks_verb *verb, const char *word) {
  const char *name = word + strspn(word, "-");
  ks_error unknown;
  return ks_option_named(ks_intern_bytes(name, strcspn(name, "=")), verb->option_uses, &unknown);
}

static void put_name(ks_buffer *out, const char *name, const char *description) {
  ks_printf(out, "%s|", name);
}

static bool takes_a_path(const ks_option *option) {
  return ks_list_has("FILE FOLDER LIBRARY", option->value);
}

// `value` is the end of `word`, or all of it.
static void put_values(ks_buffer *out, const ks_verb *verb, const ks_option *option,
                       const char *word, const char *value) {
  ks_put(out, takes_a_path(option) ? "files\n" : "words\n");
  ks_buffer names = {0};
  if (option->type == KS_TYPE_CHOICE) ks_put(&names, option->value);
  if (option->type == KS_TYPE_SWITCH) ks_put(&names, "on|off");
  for (size_t i = 0; i < KS_VOCABULARY_COUNT; i++) {
    const ks_vocabulary *vocabulary = &ks_vocabularies[i];
    if (option != &ks_option_table[vocabulary->option] || !(verb->option_uses & vocabulary->uses))
      continue;
    vocabulary->put(&names, put_name);
    const char *comma = strrchr(value, ',');
    if (vocabulary->takes_several && comma) value = comma + 1;
  }
  ks_strings choices = ks_split(ks_buffer_intern(&names), "|");
  KS_EACH (choice, choices) ks_printf(out, "%.*s%s\n", (int)(value - word), word, *choice);
  free(choices.at);
}

static void put_flags(ks_buffer *out, const ks_verb *verb) {
  ks_put(out, "words\n--help\n");
  for (size_t i = 0; i < KS_OPTION_COUNT; i++)
    if (ks_option_table[i].uses & verb->option_uses)
      ks_printf(out, "--%s\n", ks_option_flag(&ks_option_table[i]));
}

static void put_verbs(ks_buffer *out) {
  ks_put(out, "words\n");
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++) ks_printf(out, "%s\n", (*verb)->name);
}

typedef struct {
  const ks_option *awaited; // whose value comes next
  bool options_ended, has_operand;
} position;

static position position_after(const ks_verb *verb, const char *const *words, size_t count) {
  position now = {0};
  for (size_t i = 0; i < count; i++) {
    if (now.awaited) {
      now.awaited = NULL;
    } else if (now.options_ended || words[i][0] != '-' || !words[i][1]) {
      now.has_operand = true;
      now.options_ended |= verb->options_come_first;
    } else if (strcmp(words[i], "--") == 0) {
      now.options_ended = true;
    } else if (!strchr(words[i], '=')) {
      const ks_option *option = option_of(verb, words[i]);
      if (option && option->type != KS_TYPE_SWITCH) now.awaited = option;
    }
  }
  return now;
}

static void put_after_verb(ks_buffer *out, const ks_verb *verb, position now, const char *word) {
  bool is_flag = !now.options_ended && word[0] == '-';
  const char *equals = strchr(word, '=');
  const ks_option *joined = is_flag && equals ? option_of(verb, word) : NULL;
  if (now.awaited)
    put_values(out, verb, now.awaited, word, word);
  else if (joined)
    put_values(out, verb, joined, word, equals + 1);
  else if (is_flag)
    put_flags(out, verb);
  else if (verb == &ks_verb_help)
    put_verbs(out);
  else
    ks_put(out, strstr(verb->usage, "PROGRAM") && !now.has_operand ? "commands\n" : "files\n");
}

void ks_put_completions(ks_buffer *out, const char *const *words, size_t count) {
  if (count < 2) {
    put_verbs(out);
    if (count && words[0][0] == '-') ks_put(out, "--help\n--version\n");
    return;
  }
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++)
    if (ks_same_name(words[0], (*verb)->name))
      put_after_verb(out, *verb, position_after(*verb, words + 1, count - 2), words[count - 1]);
}
