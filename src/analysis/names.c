#include "analysis/names.h"

#include "analysis/shorten.h"
#include "base/intern.h"
#include "base/printable.h"
#include "symbols/demangle.h"

#include <string.h>

enum { LONGEST_HELPFUL = 100, LONGEST_PATH = 32 };

// From the shortest form of a type to the longest.
typedef enum { SHORT, WITH_ARGUMENTS, FULL, FORM_COUNT } form;

typedef struct {
  const char *label;
  const char *type; // NULL for a user's own words
  const char *shown;
} entry;

typedef KS_ARRAY(entry) entry_list;

static ks_key text_key(const char *text) { return (ks_key){.first = text}; }

static const char *in_form(const char *type, form wanted) {
  const char *text = wanted == FULL ? type : ks_shortened(type, wanted == WITH_ARGUMENTS);
  return ks_printable(*text ? text : type);
}

static entry entry_for(const ks_node *node, bool full) {
  entry made = {.label = node->name};
  if (ks_is_any_kernel(node->kind)) {
    const char *spelled = ks_demangled(node->name);
    if (spelled != node->name || ks_looks_like_type(spelled)) made.type = spelled;
  }
  if (made.type)
    made.shown = in_form(made.type, full ? FULL : SHORT);
  else
    made.shown = ks_printable(ks_label_or_placeholder(node->name));
  return made;
}

const char *ks_name_alone(ks_kind kind, const char *label, bool full) {
  entry made = entry_for(&(ks_node){.kind = kind, .name = label}, full);
  const char *longer = made.type && !full ? in_form(made.type, WITH_ARGUMENTS) : made.shown;
  return strlen(longer) <= LONGEST_HELPFUL ? longer : made.shown;
}

static void lengthen_clashes(entry_list *entries, form longer) {
  ks_map uses = {0};
  KS_EACH (item, *entries) ++*ks_map_at(&uses, text_key(item->shown));
  KS_EACH (item, *entries) {
    if (!item->type || *ks_map_at(&uses, text_key(item->shown)) < 2) continue;
    const char *candidate = in_form(item->type, longer);
    if (strlen(candidate) <= LONGEST_HELPFUL) item->shown = candidate;
  }
  ks_map_free(&uses);
}

// A label that is shown just as it was typed keeps that name, and the others give way.
static void number_clashes(entry_list *entries) {
  ks_map uses = {0};
  KS_EACH (item, *entries)
    if (item->shown == item->label) *ks_map_at(&uses, text_key(item->shown)) = 1;
  KS_EACH (item, *entries) {
    if (item->shown == item->label) continue;
    const char *base = item->shown;
    size_t *count = ks_map_at(&uses, text_key(base));
    while (*ks_map_at(&uses, text_key(item->shown)) > 0)
      item->shown = ks_format("%s (%zu)", base, ++*count);
    *ks_map_at(&uses, text_key(item->shown)) = 1;
  }
  ks_map_free(&uses);
}

ks_names ks_names_of(const ks_profile *profile, bool full) {
  ks_names names = {.profile = profile};
  entry_list entries = {0};
  KS_EACH (node, profile->nodes) {
    size_t *seen = ks_map_at(&names.shown, text_key(node->name));
    if (!*seen) KS_APPEND(entries, entry_for(node, full));
    *seen = 1;
  }
  for (form longer = WITH_ARGUMENTS; longer < FORM_COUNT && !full; longer++)
    lengthen_clashes(&entries, longer);
  number_clashes(&entries);
  KS_EACH (item, entries) *ks_map_at(&names.shown, text_key(item->label)) = (uintptr_t)item->shown;
  free(entries.at);
  return names;
}

void ks_names_free(ks_names *names) { ks_map_free(&names->shown); }

const char *ks_name_of(ks_names *names, const ks_node *node) {
  size_t shown = *ks_map_at(&names->shown, text_key(node->name));
  return shown ? (const char *)shown : ks_printable(node->name);
}

const char *ks_path_of(ks_names *names, uint32_t node, const char *separator) {
  const ks_node *nodes = names->profile->nodes.at, *path[LONGEST_PATH];
  size_t length = 0;
  for (; node != KS_NO_NODE && length < LONGEST_PATH; node = nodes[node].parent)
    path[length++] = &nodes[node];
  ks_buffer text = {0};
  if (node != KS_NO_NODE) ks_printf(&text, "...%s", separator);
  while (length-- > 0)
    ks_printf(&text, "%s%s", ks_name_of(names, path[length]), length ? separator : "");
  return ks_buffer_intern(&text);
}
