#include "job/launchers.h"

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

// The innermost first: a rank also sees the variables of the scheduler round its launcher, and
// jsrun sets Open MPI's.
static const ks_launcher launchers[] = {
    {.name = "jsrun",
     .sign = "JSM_NAMESPACE_RANK",
     .local_rank = "JSM_NAMESPACE_LOCAL_RANK",
     .by_cores = "jsrun --tasks_per_rs 1 --cpu_per_rs # --bind rs",
     .ranks_per_node = "jsrun --tasks_per_rs 1 --rs_per_host @",
     .gpu_each = "jsrun --tasks_per_rs 1 --gpu_per_rs 1",
     .allocates = true},
    {.name = "Open MPI",
     .sign = "OMPI_COMM_WORLD_RANK",
     .local_rank = "OMPI_COMM_WORLD_LOCAL_RANK",
     .by_cores = "mpirun --map-by ppr:@:node:PE=# --bind-to core",
     .by_hardware_threads =
         "mpirun --use-hwthread-cpus --map-by ppr:@:node:PE=# --bind-to hwthread",
     .ranks_per_node = "mpirun --map-by ppr:@:node"},
    {.name = "PALS",
     .sign = "PALS_RANKID",
     .local_rank = "PALS_LOCAL_RANKID",
     .by_cores = "mpiexec --ppn @ --depth # --cpu-bind depth",
     .by_hardware_threads = "mpiexec --ppn @ --depth # --cpu-bind depth",
     .ranks_per_node = "mpiexec --ppn @"},
    {.name = "aprun",
     .sign = "ALPS_APP_PE",
     .local_rank = "PALS_LOCAL_RANKID",
     .by_cores = "aprun -N @ -d # -j 1 -cc depth",
     .by_hardware_threads = "aprun -N @ -d # -cc depth",
     .ranks_per_node = "aprun -N @"},
    {.name = "Hydra",
     .sign = "MPI_LOCALRANKID",
     .local_rank = "MPI_LOCALRANKID",
     .by_cores = "mpiexec -bind-to core:#",
     .by_hardware_threads = "mpiexec -bind-to hwthread:#",
     .ranks_per_node = "mpiexec -ppn @"},
    {.name = "Flux",
     .sign = "FLUX_TASK_RANK",
     .local_rank = "FLUX_TASK_LOCAL_ID",
     .by_cores = "flux run --cores-per-task=# -o cpu-affinity=per-task",
     .ranks_per_node = "flux run --tasks-per-node=@",
     .gpu_each = "flux run --gpus-per-task=1 -o gpu-affinity=per-task",
     .allocates = true},
    {.name = "srun",
     .sign = "SLURM_STEP_NUM_TASKS", // a batch script has SLURM_PROCID too
     .local_rank = "SLURM_LOCALID",
     .by_cores = "srun --cpus-per-task=# --threads-per-core=1 --cpu-bind=cores",
     .by_hardware_threads = "srun --cpus-per-task=# --cpu-bind=threads",
     .ranks_per_node = "srun --ntasks-per-node=@",
     .gpu_each = "srun --gpus-per-task=1",
     .allocates = true},
    {.name = "none"}};

const ks_launcher *ks_launcher_in_use(void) {
  const ks_launcher *launcher = launchers;
  while (launcher->sign && !getenv(launcher->sign)) launcher++;
  return launcher;
}

const ks_launcher *ks_launcher_named(const char *name) {
  const ks_launcher *launcher = launchers;
  while (launcher->sign && !(name && strcmp(launcher->name, name) == 0)) launcher++;
  return launcher;
}

const char *ks_launcher_command(const char *command, int ranks, int cpus) {
  ks_buffer text = {0};
  for (const char *at = command; *at; at++) {
    if (*at == '@' || *at == '#')
      ks_printf(&text, "%d", *at == '@' ? ranks : cpus);
    else
      ks_put_bytes(&text, at, 1);
  }
  return ks_buffer_intern(&text);
}
