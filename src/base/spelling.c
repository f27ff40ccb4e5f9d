#include "base/spelling.h"

#include "base/intern.h"
#include "base/text.h"

#include <string.h>

static int folded(char letter) {
  if (letter >= 'A' && letter <= 'Z') return letter - 'A' + 'a';
  return letter == '_' ? '-' : letter;
}

bool ks_same_name(const char *a, const char *b) {
  for (; *a && folded(*a) == folded(*b); a++) b++;
  return !*a && !*b;
}

int ks_name_index(const char *name, const ks_strings *names) {
  KS_EACH (candidate, *names)
    if (ks_same_name(name, *candidate)) return (int)(candidate - names->at);
  return -1;
}

bool ks_list_has(const char *list, const char *name) {
  ks_strings names = ks_split(list, ", ");
  bool has = ks_name_index(name, &names) >= 0;
  free(names.at);
  return has;
}

bool ks_means_yes(const char *value) {
  return strtol(value, NULL, 10) != 0 || ks_same_name(value, "true") || ks_same_name(value, "on") ||
         ks_same_name(value, "yes");
}

static size_t edit_distance(const char *typed, const char *name) {
  enum { LONGEST = 63 };
  size_t row[LONGEST + 1], length = strnlen(name, LONGEST);
  for (size_t j = 0; j <= length; j++) row[j] = j;
  for (size_t i = 0; i < LONGEST && typed[i]; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t replaced = diagonal + (folded(typed[i]) != folded(name[j - 1]));
      diagonal = row[j];
      row[j] = KS_MIN(replaced, KS_MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

const char *ks_unknown_name(const char *what, const char *name, const ks_strings *names) {
  const char *nearest = "";
  size_t least = SIZE_MAX;
  KS_EACH (candidate, *names) {
    size_t distance = edit_distance(name, *candidate);
    if (distance >= least) continue;
    least = distance;
    nearest = *candidate;
  }
  return ks_format("unknown %s '%s'; did you mean '%s'?", what, name, nearest);
}

int ks_choose_name(const char *what, const char *name, const ks_strings *names, ks_error *error) {
  enum { FEW = 8 };
  int index = ks_name_index(name, names);
  if (index < 0)
    ks_error_set(error, "%s%s", ks_unknown_name(what, name, names),
                 names->count <= FEW ? ks_format(" (%s)", ks_join(names, "|")) : "");
  return index;
}

const void *ks_choose_row(const char *what, const char *name, const void *rows, size_t count,
                          size_t row_size, ks_error *error) {
  ks_strings names = {0};
  for (size_t i = 0; i < count; i++)
    KS_APPEND(names, *(const char *const *)((const char *)rows + i * row_size));
  int index = ks_choose_name(what, name, &names, error);
  free(names.at);
  return index < 0 ? NULL : (const char *)rows + (size_t)index * row_size;
}
