// Tells a signal that was meant for the launcher alone from one that the program has received too.
// Terminals, mpirun and Slurm signal whole groups, and a program that checkpoints on the first
// SIGTERM and quits on the second must not get both. So an idle process in the same group bears
// witness.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  pid_t pid;
  int line;
} ks_witness;

// The signals of interest must be blocked already.
ks_witness ks_witness_start(void);
bool ks_witness_saw(const ks_witness *witness, int signal);
void ks_witness_stop(const ks_witness *witness);
