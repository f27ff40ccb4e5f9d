// A command line as named facts, so that one argument can vary while another only names a file.
#include "analysis/study/digest.h"

#include "base/intern.h"
#include "base/text.h"
#include "profile/origin.h"

#include <ctype.h>

static bool is_flag(const char *word) {
  return word[0] == '-' && word[1] && word[1] != '.' && !isdigit((unsigned char)word[1]);
}

// The length of NAME in NAME=VALUE, or 0.
static size_t assigned_name(const char *word) {
  size_t length = strcspn(word, "= ");
  return word[length] == '=' ? length : 0;
}

static void add(ks_setup *setup, ks_map *uses, const char *name, const char *value) {
  size_t use = ++*ks_map_at(uses, (ks_key){.first = name});
  KS_APPEND(*setup, (ks_setup_fact){KS_OF_INPUT, use > 1 ? ks_format("%s (%zu)", name, use) : name,
                                    ks_intern(value)});
}

// A flag takes the plain words after it. As in "-var x 40", all but the last of those that start
// with a letter say what is set.
static size_t add_flag(ks_setup *setup, ks_map *uses, const ks_settings *words, size_t at) {
  const char *name = words->at[at++].value;
  ks_strings values = {0};
  for (; at < words->count && !is_flag(words->at[at].value) &&
         (!values.count || !assigned_name(words->at[at].value));
       at++)
    KS_APPEND(values, words->at[at].value);
  size_t named =
      values.count == 2 && isalpha((unsigned char)*values.at[0]) && !strpbrk(values.at[0], "./=");
  if (named) name = ks_format("%s %s", name, values.at[0]);
  add(setup, uses, name, named ? values.at[1] : values.count ? ks_join(&values, " ") : "given");
  free(values.at);
  return at;
}

void ks_add_arguments(ks_setup *setup, const ks_profile *profile) {
  ks_settings words = ks_origin_section(profile, "command");
  ks_map uses = {0};
  for (size_t at = 1, plain = 0; at < words.count;) {
    const char *word = words.at[at].value;
    size_t length = assigned_name(word);
    if (!length && is_flag(word)) {
      at = add_flag(setup, &uses, &words, at);
      continue;
    }
    add(setup, &uses, length ? ks_intern_bytes(word, length) : ks_format("argument %zu", ++plain),
        length ? word + length + 1 : word);
    at++;
  }
  ks_map_free(&uses);
  free(words.at);
}
