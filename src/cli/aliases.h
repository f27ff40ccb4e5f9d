// The other names that this program is installed under. Each takes its whole command line.
#pragma once

#include "base/alloc.h"

typedef struct {
  const char *name, *summary;
  int (*run)(const ks_strings *words);
} ks_alias;

extern const ks_alias ks_aliases[]; // ends with {0}
