// The facts that vary between runs, and the groups that they put the runs in.
#include "analysis/study/stages.h"

#include "base/intern.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "base/text.h"

#include <math.h>

enum { MOST_VALUES_SHOWN = 8, LONGEST_VALUE = 40, SHORT_HASH = 10 };

ks_grouping ks_one_group(size_t runs) {
  return (ks_grouping){ks_zeroed(runs, sizeof(size_t)), 1, runs};
}

static size_t split_into(size_t *into, const ks_grouping *groups, const char *const *values) {
  ks_map places = {0};
  size_t count = 0;
  for (size_t run = 0; run < groups->runs; run++) {
    size_t *place = ks_map_at(&places, (ks_key){values[run], NULL, groups->of[run]});
    if (!*place) *place = ++count;
    if (into) into[run] = *place - 1;
  }
  ks_map_free(&places);
  return count;
}

void ks_split_groups(ks_grouping *groups, const char *const *values) {
  groups->count = split_into(groups->of, groups, values);
}

size_t ks_count_if_split(const ks_grouping *groups, const char *const *values) {
  return split_into(NULL, groups, values);
}

bool ks_groups_determine(const ks_grouping *groups, const char *const *values) {
  const char **known = ks_zeroed(groups->count, sizeof *known);
  bool determine = true;
  for (size_t run = 0; run < groups->runs && determine; run++) {
    const char **value = &known[groups->of[run]];
    if (!*value) *value = values[run];
    determine = !values[run] || *value == values[run];
  }
  free(known);
  return determine;
}

ks_grouping ks_grouped_by_role(const ks_study *study, ks_factor_role role) {
  ks_grouping groups = ks_one_group(study->runs.count);
  KS_EACH (factor, study->factors)
    if (factor->role == role) ks_split_groups(&groups, factor->values);
  return groups;
}

// A run that records its origin and lacks a tag had none. Of its machine, it may just not know.
static const char *value_if_absent(ks_setup_topic topic, const ks_digest *run) {
  if (topic == KS_OF_RESOURCES) return ks_intern("0");
  bool is_chosen = topic == KS_OF_INPUT || topic == KS_OF_TAG || topic == KS_OF_SETTING;
  return is_chosen && run->has_origin ? ks_intern("") : NULL;
}

static size_t count_values(const ks_study *study, ks_factor *factor) {
  ks_map seen = {0};
  for (size_t run = 0; run < study->runs.count; run++) {
    if (!factor->values[run])
      factor->values[run] = value_if_absent(factor->topic, &study->runs.at[run]);
    if (factor->values[run]) ks_map_at(&seen, (ks_key){.first = factor->values[run]});
  }
  size_t count = seen.table.count;
  ks_map_free(&seen);
  return count;
}

// Of two factors that say the same, the first names the series, so a tag goes before an argument.
static int precedence(const ks_factor *factor) {
  if (factor->topic == KS_OF_RESOURCES)
    return ks_factor_is(factor, KS_OF_RESOURCES, "ranks") ? -3 : -2 + (*factor->key == 'G');
  return factor->topic == KS_OF_TAG ? KS_OF_RESOURCES : (int)factor->topic;
}

static int by_topic(const void *a, const void *b) {
  const ks_factor *left = a, *right = b;
  int order = precedence(left) - precedence(right);
  return order ? order : strcmp(left->key, right->key);
}

// These are also the names of columns, so those that every study has are taken.
static void name_factors(ks_study *study) {
  ks_map taken = {0};
  KS_EACH (factor, study->factors) {
    factor->name = ks_printable(factor->key);
    bool is_reserved =
        factor->topic != KS_OF_RESOURCES && ks_list_has("ranks threads gpus", factor->key);
    for (; is_reserved || *ks_map_at(&taken, (ks_key){.first = factor->name}); is_reserved = false)
      factor->name = ks_format("%s %s", factor->topic == KS_OF_TAG ? "tag" : "other", factor->name);
    *ks_map_at(&taken, (ks_key){.first = factor->name}) = 1;
  }
  ks_map_free(&taken);
}

void ks_find_factors(ks_study *study) {
  ks_factors all = {0};
  ks_map places = {0};
  for (size_t run = 0; run < study->runs.count; run++)
    KS_EACH (fact, study->runs.at[run].setup) {
      size_t *place = ks_map_at(&places, (ks_key){fact->key, NULL, fact->topic});
      KS_APPEND_ONCE(all, place,
                     (ks_factor){fact->topic, fact->key, .role = KS_SPLITS_SERIES,
                                 .values = ks_zeroed(study->runs.count, sizeof(const char *))});
      all.at[*place - 1].values[run] = fact->value;
    }
  KS_EACH (factor, all) {
    factor->count = count_values(study, factor);
    if (factor->count > 1)
      KS_APPEND(study->factors, *factor);
    else
      free(factor->values);
  }
  KS_SORT(study->factors, by_topic);
  name_factors(study);
  ks_map_free(&places);
  free(all.at);
}

// The dashes may be left out and the case may differ, but -n and -N can both be flags.
static int closeness(const ks_factor *factor, const char *name) {
  const char *bare = factor->name + strspn(factor->name, "-");
  if (strcmp(factor->name, name) == 0) return 3;
  if (strcmp(bare, name) == 0) return 2;
  return ks_same_name(factor->name, name) || ks_same_name(bare, name);
}

ks_factor *ks_factor_named(const ks_study *study, const char *name, ks_error *error) {
  ks_strings names = {0};
  ks_factor *found = NULL;
  KS_EACH (factor, study->factors) {
    KS_APPEND(names, factor->name);
    if (closeness(factor, name) > (found ? closeness(found, name) : 0)) found = factor;
  }
  if (!found)
    ks_error_set(error, "'%s' does not vary between these profiles; %s", name,
                 names.count ? ks_format("what does is %s", ks_join(&names, ", "))
                             : "only their date does");
  free(names.at);
  return found;
}

bool ks_factor_is(const ks_factor *factor, ks_setup_topic topic, const char *keys) {
  if (factor->topic != topic) return false;
  ks_strings names = ks_split(keys, ",");
  bool is_listed = ks_name_index(factor->key + strspn(factor->key, "-"), &names) >= 0;
  free(names.at);
  return is_listed;
}

double ks_number_in(const char *value) {
  char *end;
  double number = value && !strpbrk(value, "xX") ? strtod(value, &end) : 0;
  return number >= 1e-30 && number <= 1e30 && !*end ? number : 0;
}

bool ks_is_numeric(const ks_study *study, const ks_factor *factor) {
  for (size_t run = 0; run < study->runs.count; run++)
    if (ks_number_in(factor->values[run]) == 0) return false;
  return true;
}

const char *ks_shown_value(const ks_factor *factor, size_t run) {
  const char *value = factor->values[run];
  if (!value || !*value) return value ? "none" : "unknown";
  bool is_hash = strlen(value) >= 32 && !value[strspn(value, "0123456789abcdef")];
  return is_hash ? ks_intern_bytes(value, SHORT_HASH) : ks_printable(value);
}

static int by_number(const void *a, const void *b) {
  return ks_descending(strtod(*(const char *const *)b, NULL),
                       strtod(*(const char *const *)a, NULL));
}

const char *ks_values_text(const ks_study *study, const ks_factor *factor) {
  ks_strings values = {0};
  ks_map seen = {0};
  for (size_t run = 0; run < study->runs.count; run++)
    if (!(*ks_map_at(&seen, (ks_key){.first = factor->values[run]}))++)
      KS_APPEND(values, ks_text_elided(ks_shown_value(factor, run), LONGEST_VALUE));
  if (ks_is_numeric(study, factor)) KS_SORT(values, by_number);
  const char *text = values.count > MOST_VALUES_SHOWN
                         ? ks_format("%zu values, %s to %s", values.count, values.at[0],
                                     values.at[values.count - 1])
                         : ks_join(&values, ", ");
  ks_map_free(&seen);
  free(values.at);
  return text;
}
