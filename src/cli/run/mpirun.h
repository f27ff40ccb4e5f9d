// Finding the programs in the command line of mpirun, srun and their like.
#pragma once

#include "base/alloc.h"

const char *ks_job_launcher_name(size_t index); // NULL after the last
bool ks_is_job_launcher(const ks_strings *command);
// The command with `kscope run` and the flags before each program in it. *program is the first of
// them, or NULL if some part of the command has none that can be recognised.
ks_strings ks_job_with_launchers(const ks_strings *command, const ks_strings *flags,
                                 const char **program);
