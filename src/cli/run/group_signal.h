// Tells a signal that was meant for the launcher alone from one that the program has received too.
// Terminals, mpirun and Slurm signal whole groups, and a program that checkpoints on the first
// SIGTERM and quits on the second must not get both. So an idle process joins the same group, and
// is asked whether it got the signal too.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  pid_t pid;
  int line;
} ks_group_watcher;

// The signals of interest must be blocked already.
ks_group_watcher ks_group_signal_start(void);
bool ks_group_signal_seen(const ks_group_watcher *group, int signal);
void ks_group_signal_stop(const ks_group_watcher *group);
