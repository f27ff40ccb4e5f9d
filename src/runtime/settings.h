// The options of a running job, gathered from the library's name, variables and Kokkos's arguments.
#pragma once

#include "catalog/options.h"

void ks_settings_keep_arguments(int count, char **words);
void ks_settings_print_help(const char *program);
// Warns about bad values and leaves them out. Runs under ks_guarded.
ks_options ks_settings_settle(void);
