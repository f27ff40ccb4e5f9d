#include "job/environment.h"

#include "base/clock.h"
#include "base/hash_table.h"
#include "base/intern.h"
#include "base/process.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static int number_in(const char *variable) {
  const char *text = getenv(variable);
  char *end;
  long number = text ? strtol(text, &end, 10) : -1;
  return text && end > text && !*end && number <= INT_MAX ? (int)number : -1;
}

// srun --pty gives its first task a terminal. If that task is a shell, each command has a process
// group of its own, and the variables are the shell's. The tasks of a further srun have no
// terminal.
static bool was_typed_in_slurm_shell(void) {
  if (!getenv("SLURM_PTY_PORT") || getpgrp() == getsid(0)) return false;
  int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  return terminal >= 0 && close(terminal) == 0;
}

ks_job_place ks_job_place_from_environment(void) {
  // The innermost launcher first: mpirun inside a Slurm step sees Slurm's variables too.
  static const struct {
    const char *rank, *size;
    bool may_be_sruns;
  } launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false},
                   {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", false},
                   {"PALS_RANKID", "PMI_SIZE", false},
                   {"ALPS_APP_PE", "PMI_SIZE", false},
                   {"PMI_RANK", "PMI_SIZE", true},
                   {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", false},
                   {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", false},
                   {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", true}};
  for (size_t i = 0; i < KS_COUNT(launchers); i++) {
    ks_job_place place = {number_in(launchers[i].rank), number_in(launchers[i].size)};
    if (place.rank >= 0 && place.rank < place.size &&
        !(launchers[i].may_be_sruns && was_typed_in_slurm_shell()))
      return place;
  }
  return (ks_job_place){0, 1};
}

static uint64_t hash_of_launch(void) {
  static const char *const variables[] = {
      "PMIX_NAMESPACE",      "OMPI_MCA_orte_precondition_transports",
      "FLUX_JOB_ID",         "FLUX_JOB_ID_PATH",
      "PALS_APID",           "ALPS_APP_ID",
      "LSB_JOBID",           "SLURM_JOB_ID",
      "SLURM_RESTART_COUNT", "SLURM_STEP_ID"};
  // An mpirun reaches other nodes through a step, which the ranks on its own node are not in.
  bool is_of_mpirun = getenv("OMPI_COMM_WORLD_RANK") || getenv("MPI_LOCALNRANKS");
  uint64_t hash = 0;
  for (size_t i = 0; i < KS_COUNT(variables) - is_of_mpirun; i++) {
    const char *value = getenv(variables[i]);
    if (value) hash = ks_hash_text(value, hash);
  }
  return hash;
}

// What a rank starts inherits its variables. So a rank marks itself with a named mapping, which its
// descendants can see in /proc; setenv would not be safe among the program's threads.
typedef struct {
  char text[64];
} rank_mark;

static rank_mark mark_for(ks_job_place place) {
  rank_mark mark;
  snprintf(mark.text, sizeof mark.text, "kscope-rank-%d-of-%d-%08x", place.rank, place.size,
           (unsigned)hash_of_launch());
  return mark;
}

void ks_job_claim_rank(void) {
  ks_job_place place = ks_job_place_from_environment();
  int file = place.size > 1 ? memfd_create(mark_for(place).text, MFD_CLOEXEC) : -1;
  if (file < 0) return;
  void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file, 0);
  if (page != MAP_FAILED) madvise(page, 1, MADV_DONTFORK);
  close(file);
}

bool ks_job_is_helper_of_rank(void) {
  ks_job_place place = ks_job_place_from_environment();
  return place.size > 1 && ks_an_ancestor_has_mapped(mark_for(place).text);
}

bool ks_job_leads_node(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK",
                                          "JSM_NAMESPACE_LOCAL_RANK",
                                          "MPI_LOCALRANKID",
                                          "MV2_COMM_WORLD_LOCAL_RANK",
                                          "FLUX_TASK_LOCAL_ID",
                                          "PALS_LOCAL_RANKID",
                                          "SLURM_LOCALID"};
  for (size_t i = 0; i < KS_COUNT(variables); i++)
    if (number_in(variables[i]) >= 0) return number_in(variables[i]) == 0;
  return true;
}

static uint64_t job_hash(void) {
  uint64_t hash = hash_of_launch();
  if (hash && !getenv("MPI_LOCALNRANKS")) return hash;
  // MPICH's launcher names its job nowhere, but one process of it serves all the ranks of a node.
  struct ucred server = {.pid = getppid()};
  getsockopt(number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &server, &(socklen_t){sizeof server});
  struct stat process = {0};
  stat(ks_format("/proc/%ld", (long)server.pid), &process);
  return ks_hash_mix(hash + (uint64_t)server.pid, (uint64_t)process.st_ctime);
}

const char *ks_job_run_id(void) {
  // PALS and aprun may give no size, which MPI then tells.
  bool is_rank =
      ks_job_place_from_environment().size > 1 || getenv("PALS_APID") || getenv("ALPS_APP_ID");
  uint64_t hash = is_rank ? job_hash() : ks_hash_mix(ks_clock_nanoseconds(), (uint64_t)getpid());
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

const char *ks_job_array_task(void) {
  static const char *const schedulers[][2] = {{"SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID"},
                                              {"PBS_ARRAY_ID", "PBS_ARRAY_INDEX"},
                                              {"LSB_JOBID", "LSB_JOBINDEX"}};
  for (size_t i = 0; i < KS_COUNT(schedulers); i++) {
    const char *array = getenv(schedulers[i][0]);
    int task = number_in(schedulers[i][1]);
    if (array && task >= 0) return ks_format("%s_%d", array, task);
  }
  return NULL;
}

int ks_job_ranks_on_node(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                          "PALS_LOCAL_SIZE"};
  for (size_t i = 0; i < KS_COUNT(variables); i++)
    if (number_in(variables[i]) > 0) return number_in(variables[i]);
  return number_in("SLURM_STEP_NUM_NODES") == 1 ? ks_job_place_from_environment().size : 0;
}
