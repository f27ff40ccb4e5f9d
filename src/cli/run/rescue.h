// What a launcher does with the results that its program could not deliver.
#pragma once

#include "cli/run/child.h"
#include "cli/run/interim.h"
#include "job/live.h"

typedef struct {
  ks_live live;
  ks_interim interim;
  double date; // of the launch
} ks_rescuer;

// Saves one process's profile or part, and sets *path. `end_date` is zero if it is still running.
// With `is_last_word`, the reports of its own are written too.
bool ks_rescue_arena(const ks_live_arena *arena, double end_date, bool is_last_word,
                     const char **path);
// Saves what has been recorded so far, in case the launcher does not live to see the program end.
void ks_rescue_now(ks_rescuer *rescuer);
// False if the program recorded nothing.
bool ks_rescue_after_program(const ks_rescuer *rescuer, const ks_child_end *end);
// For the launcher of mpirun, which ends after every rank.
void ks_rescue_after_job(const ks_rescuer *rescuer, const ks_options *options);
// Treats a program that waits in MPI_Abort as one that has failed.
void ks_rescue_if_aborting(const ks_rescuer *rescuer);
