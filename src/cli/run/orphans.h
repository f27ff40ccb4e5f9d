// The arenas of runs whose launchers were killed.
#pragma once

#include "base/alloc.h"

// Saves those runs, and returns their profiles' paths.
ks_strings ks_recover_orphans(void);
size_t ks_count_orphans(void);
