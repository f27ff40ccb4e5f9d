#include "cli/verbs.h"

#include "base/spelling.h"

const ks_verb *const ks_verbs[] = {
#define KS_VERB(name) &ks_verb_##name,
#include "cli/verbs.def"
    NULL};

const ks_verb *ks_verb_named(const char *name) {
  ks_strings names = {0};
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++) KS_APPEND(names, (*verb)->name);
  int index = ks_name_index(name, &names);
  if (index < 0) ks_say("%s", ks_unknown_name("command", name, &names));
  free(names.at);
  return index < 0 ? NULL : ks_verbs[index];
}
