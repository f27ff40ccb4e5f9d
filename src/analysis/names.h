// The names that people see: printable, short, and different whenever the labels differ.
#pragma once

#include "profile/profile.h"

typedef struct {
  const ks_profile *profile;
  ks_map shown; // from a label to its name
} ks_names;

// With `full`, mangled names are spelled out and nothing is shortened.
ks_names ks_names_of(const ks_profile *profile, bool full);
void ks_names_free(ks_names *names);

// For a label on its own, where the others are not known yet.
const char *ks_name_alone(ks_kind kind, const char *label, bool full);
// Works for a node of any profile that was derived from the named one.
const char *ks_name_of(ks_names *names, const ks_node *node);
// The names from the top of the tree down to the node; a very long path loses its start.
const char *ks_path_of(ks_names *names, uint32_t node, const char *separator);
