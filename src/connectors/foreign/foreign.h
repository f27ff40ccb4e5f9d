// Another vendor's Kokkos tool, run as a listener. It has its own ids and its own need for fences.
#pragma once

#include "base/diagnostics.h"

// "caliper" and "apex" stand for those tools' libraries.
bool ks_foreign_is_named(const char *name);
void *ks_foreign_open(const char *entry, ks_error *error);

void ks_foreign_print_help(void *library, const char *program);
bool ks_foreign_start(void *library, ks_error *error);
void ks_foreign_finalize(void *library);

// Makes the calls of the library that holds `function` to its own kokkosp_* reach its own.
void ks_rebind_own_hooks(const void *function);
