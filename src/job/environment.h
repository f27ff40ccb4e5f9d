// What the environment says about the parallel job around this process, without calling MPI.
#pragma once

#include "base/compiler.h"

typedef struct {
  int rank, size; // 0 and 1 outside a job
} ks_job_place;

ks_job_place ks_job_place_from_environment(void);
// Lets the processes that this one starts tell that they are not the rank.
void ks_job_claim_rank(void);
// Whether the place is only inherited from a process that has claimed it. Needs ks_guarded.
bool ks_job_is_helper_of_rank(void);
// False for all but one rank of each node, as far as the launcher tells.
bool ks_job_leads_node(void);
int ks_job_ranks_on_node(void); // 0 if the launcher does not tell
// Eight hexadecimal digits: the same on all ranks of a job where the job can be told, else fresh.
const char *ks_job_run_id(void);
// The scheduler and its id for the job, such as "Slurm 4711"; NULL outside one.
const char *ks_job_name(void);
// A job array's id and this task's, such as "4711_3"; NULL outside one.
const char *ks_job_array_task(void);
