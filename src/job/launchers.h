// The programs that start a job's ranks, and how each is told where to put them.
#pragma once

#include "base/compiler.h"

// In the commands, @ stands for the ranks of a node, and # for the cores or CPUs of a rank. One
// that the launcher has no words for is NULL.
typedef struct {
  const char *name;
  const char *sign;       // a variable that it gives to its ranks
  const char *local_rank; // the variable with a rank's number on its node
  const char *by_cores, *by_hardware_threads, *ranks_per_node, *gpu_each;
  bool allocates; // it can be asked for more of a node than the job has now
} ks_launcher;

// Both give the one named "none" if they know no other.
const ks_launcher *ks_launcher_in_use(void);
const ks_launcher *ks_launcher_named(const char *name);
// With the numbers filled in. Needs ks_guarded.
const char *ks_launcher_command(const char *command, int ranks, int cpus);
