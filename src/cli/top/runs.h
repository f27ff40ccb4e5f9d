// Finding the run to watch among the user's live folders.
#pragma once

#include <stdbool.h>

// The folder of the only run that the process takes part in or has started, or with a `pid` of
// zero, of the only run on this node. Otherwise it says what to do, and returns NULL.
const char *ks_run_choose(int pid);
// Whether one of its launchers or programs is still there.
bool ks_run_is_alive(const char *folder);
