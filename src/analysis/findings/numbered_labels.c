// Labels that hold a step number, and so were folded.
#include "analysis/findings/finders.h"

#include "base/intern.h"

#include <string.h>

static uint32_t costliest_node_named(const ks_profile *profile, const char *name) {
  const ks_node *found = NULL;
  KS_EACH (node, profile->nodes)
    if (node->name == name && (!found || node->is.time > found->is.time)) found = node;
  return found ? ks_index_of(profile, found) : KS_NO_NODE;
}

ks_finding ks_find_numbered_labels(ks_names *names) {
  const ks_profile *profile = names->profile;
  const ks_warning *most = NULL;
  KS_EACH (warning, profile->warnings)
    if (strcmp(warning->code, ks_warnings[KS_WARN_LABELS_FOLDED].code) == 0 && *warning->name &&
        (!most || warning->count > most->count))
      most = warning;
  if (!most) return (ks_finding){0};
  return (ks_finding){
      .title = ks_format("Labels have a number in them: '%s'", ks_shown_label(most->name)),
      .evidence = ks_format("Each number made a label of its own until the limit, and %.0f later "
                            "uses were folded into this pattern.",
                            most->count),
      .cure = "Leave the number out of the label, so that all steps add up in one row; "
              "--tools +trace shows them one by one.",
      .is_fact = true,
      .node = costliest_node_named(profile, most->name)};
}
