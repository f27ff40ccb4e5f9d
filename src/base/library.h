// Libraries that are looked up at run time, so that building needs none of their files. A failure
// is never left for the program's next dlerror.
#pragma once

#include "base/diagnostics.h"

typedef struct {
  void *handle;
} ks_library;

// Finds a library with `symbol`: the program's own copy if it has one, since a profiler may have
// preloaded it, or else the first of `files` that loads. The list ends with NULL.
bool ks_library_open(ks_library *library, const char *symbol, const char *const *files,
                     ks_error *error);
void *ks_library_symbol(ks_library library, const char *symbol); // or NULL
void *ks_program_symbol(const char *symbol); // in whatever is loaded globally, or NULL
