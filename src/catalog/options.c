#include "catalog/options.h"

#include "base/buffer.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_NUMBER 1e9

const ks_option ks_option_table[KS_OPTION_COUNT] = {
#define KS_OPTION(field, type, uses, letter, value, fallback, help)                                \
  {#field, value, fallback, help, offsetof(ks_options, field), KS_TYPE_##type, uses, letter},
#include "catalog/options.def"
#undef KS_OPTION
};

const char *ks_option_flag(const ks_option *option) {
  ks_strings words = ks_split(option->field, "_");
  const char *flag = ks_join(&words, "-");
  free(words.at);
  return flag;
}

const char *ks_option_variable(const ks_option *option, const char *prefix) {
  ks_buffer name = {0};
  ks_printf(&name, "%s%s", prefix, option->field);
  for (size_t i = 0; i < name.size; i++)
    name.bytes[i] = (char)toupper((unsigned char)name.bytes[i]);
  return ks_buffer_intern(&name);
}

static int choice_among(const char *choices, const char *value, ks_error *error) {
  ks_strings names = ks_split(choices, "|");
  int index = ks_choose_name("value", value, &names, error);
  free(names.at);
  return index;
}

static bool parse_number(const ks_option *option, const char *value, double *number,
                         ks_error *error) {
  char *end;
  double parsed = strtod(value, &end);
  bool is_percent = strcmp(option->value, "PERCENT") == 0, is_count = option->type == KS_TYPE_COUNT;
  double largest = is_percent ? 100 : LARGEST_NUMBER;
  bool is_number = end > value && (!*end || (is_percent && strcmp(end, "%") == 0));
  if (!is_number || !(parsed >= 0 && parsed <= largest) || (is_count && parsed != floor(parsed)))
    return KS_FAIL(error, "'%s' is not a %snumber from 0 to %.0f", value, is_count ? "whole " : "",
                   largest);
  *number = parsed;
  return true;
}

static bool is_word(const char *value) {
  size_t length = 0;
  while (isalnum((unsigned char)value[length]) || value[length] == '-' || value[length] == '_')
    length++;
  return !value[length] && length <= 64;
}

static bool starts_tag(const char *text) {
  size_t length = strcspn(text, "=;");
  return length > 0 && text[length] == '=';
}

// A ';' that no further KEY= follows is part of the value.
ks_strings ks_options_tags(const ks_options *options) {
  ks_strings tags = {0};
  for (const char *start = options->tag, *end = start; *start; start = end += *end != '\0') {
    while (*(end = strchrnul(end, ';')) && !starts_tag(end + 1)) end++;
    KS_APPEND(tags, ks_intern_bytes(start, end - start));
  }
  return tags;
}

static bool store(ks_options *options, const ks_option *option, const char *value,
                  ks_error *error) {
  void *field = (char *)options + option->offset;
  int choice;
  switch (option->type) {
    case KS_TYPE_NUMBER:
    case KS_TYPE_COUNT: return parse_number(option, value, field, error);
    case KS_TYPE_SWITCH:
      choice = choice_among("off|on|0|1|false|true|no|yes", value, error);
      if (choice >= 0) *(bool *)field = choice % 2;
      return choice >= 0;
    case KS_TYPE_CHOICE:
      choice = choice_among(option->value, value, error);
      if (choice >= 0) *(int *)field = choice;
      return choice >= 0;
    default:
      if (option->type == KS_TYPE_WORD && !is_word(value))
        return KS_FAIL(error, "'%s' is not up to 64 letters, digits, '-' and '_'", value);
      *(const char **)field =
          option->type == KS_TYPE_PATH && *value ? ks_path_absolute(value) : ks_intern(value);
      return true;
  }
}

ks_options ks_options_defaults(void) {
  ks_options options = {0};
  ks_error empty_number; // which stays zero
  for (size_t i = 0; i < KS_OPTION_COUNT; i++)
    store(&options, &ks_option_table[i], ks_option_table[i].fallback, &empty_number);
  return options;
}

const ks_option *ks_option_named(const char *name, unsigned uses, ks_error *error) {
  for (const ks_option *option = ks_option_table; option < ks_option_table + KS_OPTION_COUNT;
       option++) {
    if (!ks_same_name(name, option->field) && !(name[0] && name[0] == option->letter && !name[1]))
      continue;
    if (option->uses & uses) return option;
    ks_error_set(error, "--%s does not apply to this command", ks_option_flag(option));
    return NULL;
  }
  ks_strings names = {0};
  for (size_t i = 0; i < KS_OPTION_COUNT; i++)
    if (ks_option_table[i].uses & uses & ~(unsigned)KS_INTERNAL)
      KS_APPEND(names, ks_option_flag(&ks_option_table[i]));
  ks_error_set(error, "%s", ks_unknown_name("option", name, &names));
  free(names.at);
  return NULL;
}

static bool set(ks_options *options, const ks_option *option, const char *value, ks_error *error) {
  if (!*value) return KS_FAIL(error, "--%s needs a value", ks_option_flag(option));
  const char *earlier = options->given[option - ks_option_table];
  if (option->type == KS_TYPE_TAGS && !starts_tag(value))
    return KS_FAIL(error, "--%s: '%s' is not KEY=VALUE", ks_option_flag(option), value);
  if ((option->type == KS_TYPE_LIBRARIES || option->type == KS_TYPE_TAGS) && earlier)
    value = ks_format("%s;%s", earlier, value);
  if (!store(options, option, value, error))
    return KS_FAIL(error, "--%s: %s", ks_option_flag(option), error->text);
  options->given[option - ks_option_table] =
      option->type == KS_TYPE_PATH ? ks_path_absolute(value) : ks_intern(value);
  return true;
}

bool ks_options_set(ks_options *options, const char *name, const char *value, unsigned uses,
                    ks_error *error) {
  const ks_option *option = ks_option_named(name, uses, error);
  return option && set(options, option, value, error);
}

void ks_options_put(ks_options *options, const char *name, const char *value) {
  ks_error ignored;
  ks_options_set(options, name, value, KS_FOR_RUN | KS_INTERNAL, &ignored);
}

bool ks_options_take(ks_options *options, const char *const *words, size_t count, size_t *at,
                     unsigned uses, ks_error *error) {
  const char *word = words[(*at)++], *name = word + KS_MIN(strspn(word, "-"), 2);
  const char *equals = strchr(name, '=');
  if (equals)
    return ks_options_set(options, ks_intern_bytes(name, equals - name), equals + 1, uses, error);
  const ks_option *option = ks_option_named(name, uses, error);
  if (!option) return false;
  if (option->type == KS_TYPE_SWITCH) return set(options, option, "on", error);
  return set(options, option, *at < count ? words[(*at)++] : "", error);
}

static bool is_number(const char *word) {
  char *end;
  strtod(word, &end);
  return end > word && (!*end || strcmp(end, "%") == 0);
}

void ks_options_read_words(ks_options *options, const ks_strings *words, bool are_shared) {
  for (size_t at = 0; at < words->count;) {
    bool is_first = at == 0, good;
    const char *word = words->at[at];
    ks_error error;
    if (is_number(word)) // space-time-stack's one argument
      good = ks_options_set(options, "threshold", words->at[at++], KS_FOR_RUN, &error);
    else
      good = ks_options_take(options, words->at, words->count, &at, KS_FOR_RUN, &error);
    // Kokkos puts the program's name, or a placeholder, first on some routes and not on others.
    if (good || are_shared || (is_first && *word != '-' && !strchr(word, '='))) continue;
    ks_say("in the tool's arguments: %s", error.text);
  }
}

bool ks_options_read_variables(ks_options *options, const char *prefix) {
  bool all_good = true, wants_flags = strcmp(prefix, KS_FLAG_PREFIX) == 0;
  for (char **variable = environ; variable && *variable; variable++) {
    const char *equals = strchr(*variable, '=');
    if (!equals || !equals[1] || !ks_starts_with(*variable, prefix) ||
        ks_starts_with(*variable, KS_FLAG_PREFIX) != wants_flags)
      continue;
    const char *name = ks_intern_bytes(*variable, equals - *variable);
    // Module files and build scripts set these for any package.
    if (ks_ends_with(name, "_ROOT") || ks_ends_with(name, "_DIR") || ks_ends_with(name, "_HOME"))
      continue;
    ks_error error;
    if (ks_options_set(options, name + strlen(prefix), equals + 1, KS_FOR_RUN | KS_INTERNAL,
                       &error))
      continue;
    ks_say("%s: %s", name, error.text);
    all_good = false;
  }
  return all_good;
}

const char *ks_options_implied_tools(const ks_options *options, ks_tool_place place) {
  static const struct {
    ks_option_id option;
    ks_tool_place place;
    const char *tool;
  } implied[] = {
      {KS_OPTION_filter, KS_GOES_FIRST, "filter"},
      {KS_OPTION_filter_file, KS_GOES_FIRST, "filter"},
      {KS_OPTION_sample_skip, KS_GOES_FIRST, "sampler"},
      {KS_OPTION_sample_percent, KS_GOES_FIRST, "sampler"},
      {KS_OPTION_meters, KS_GOES_LAST, "meters"}, // no other tool's work is between its readings
  };
  ks_buffer list = {0};
  for (size_t i = 0; i < KS_COUNT(implied); i++)
    if (options->given[implied[i].option] && implied[i].place == place)
      ks_printf(&list, "%s,", implied[i].tool);
  return ks_buffer_intern(&list);
}
