// A batch script's srun or mpirun is first found as a link to kscope, which then gives each rank a
// launcher. Without one, the ranks on other nodes would be lost if the job ended badly.
#pragma once

#include "job/live.h"

// Puts the links first in PATH. Outside a scheduler's job, and for a rank, it does nothing.
void ks_stand_ins_add(const ks_live *live);
// True if the script has used one.
bool ks_stand_ins_remove(const ks_live *live);
// For a kscope that was called through a link: notes that, and restores PATH. False if there are
// none.
bool ks_stand_ins_leave(void);
// Runs such a call as kscope run would, with the flags that the script was given. In run.c.
int ks_run_as_stand_in(const ks_strings *called);
