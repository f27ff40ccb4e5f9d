#include "job/environment.h"

#include "base/clock.h"
#include "base/hash_table.h"
#include "base/intern.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static int number_in(const char *variable) {
  const char *text = getenv(variable);
  char *end;
  long number = text ? strtol(text, &end, 10) : -1;
  return text && end > text && !*end && number <= INT_MAX ? (int)number : -1;
}

ks_job_place ks_job_place_from_environment(void) {
  // The innermost launcher first: mpirun inside a Slurm step sees Slurm's variables too.
  static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                             {"PMI_RANK", "PMI_SIZE"},
                                             {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
                                             {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
                                             {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  for (size_t i = 0; i < KS_COUNT(variables); i++) {
    ks_job_place place = {number_in(variables[i][0]), number_in(variables[i][1])};
    if (place.rank >= 0 && place.rank < place.size) return place;
  }
  return (ks_job_place){0, 1};
}

bool ks_job_leads_node(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                          "MV2_COMM_WORLD_LOCAL_RANK",  "FLUX_TASK_LOCAL_ID",
                                          "PALS_LOCAL_RANKID",          "SLURM_LOCALID"};
  for (size_t i = 0; i < KS_COUNT(variables); i++)
    if (number_in(variables[i]) >= 0) return number_in(variables[i]) == 0;
  return true;
}

static uint64_t job_hash(void) {
  static const char *const variables[] = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports",
                                          "FLUX_JOB_ID", "SLURM_JOB_ID", "SLURM_STEP_ID"};
  uint64_t hash = 0;
  for (size_t i = 0; i < KS_COUNT(variables); i++) {
    const char *value = getenv(variables[i]);
    if (value) hash = ks_hash_text(value, hash);
  }
  if (hash && !getenv("MPI_LOCALNRANKS")) return hash;
  // MPICH's launcher names its job nowhere, but one process of it serves all the ranks of a node.
  struct ucred server = {.pid = getppid()};
  getsockopt(number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &server, &(socklen_t){sizeof server});
  struct stat process = {0};
  stat(ks_format("/proc/%ld", (long)server.pid), &process);
  return ks_hash_mix(hash + (uint64_t)server.pid, (uint64_t)process.st_ctime);
}

const char *ks_job_run_id(void) {
  uint64_t hash = ks_job_place_from_environment().size > 1
                      ? job_hash()
                      : ks_hash_mix(ks_clock_nanoseconds(), (uint64_t)getpid());
  return ks_format("%08x", (unsigned)hash);
}

const char *ks_job_name(void) {
  static const char *const schedulers[][2] = {{"Flux", "FLUX_JOB_ID"},
                                              {"Slurm", "SLURM_JOB_ID"},
                                              {"PBS", "PBS_JOBID"},
                                              {"LSF", "LSB_JOBID"}};
  for (size_t i = 0; i < KS_COUNT(schedulers); i++) {
    const char *id = getenv(schedulers[i][1]);
    if (id) return ks_format("%s %s", schedulers[i][0], id);
  }
  return NULL;
}
