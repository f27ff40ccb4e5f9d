// The options and tools of a running job, from the library's name, variables and Kokkos's
// arguments.
#pragma once

#include "runtime/chain.h"

void ks_settings_keep_arguments(int count, char **words);
// A program that links kscope in names the tools itself. Both texts are interned.
void ks_settings_choose(const char *tools, const char *words);
void ks_settings_print_help(const char *program);
// Warns about bad values and leaves them out. Runs under ks_guarded.
ks_options ks_settings_settle(ks_chain *chain);
