// What a launcher does with the results that its program could not deliver.
#pragma once

#include "cli/child.h"
#include "cli/live.h"

// Saves what has been recorded so far, in case the launcher does not live to see the program end.
void ks_aftermath_save_now(const ks_live *live);
// False if the program recorded nothing.
bool ks_aftermath_of_program(const ks_live *live, const ks_child_end *end);
// For the launcher of mpirun, which ends after every rank.
void ks_aftermath_of_job(const ks_live *live, const ks_options *options);

// Saves the runs whose launchers were killed, and returns their profiles' paths.
ks_strings ks_recover_orphans(void);
size_t ks_count_orphans(void);
