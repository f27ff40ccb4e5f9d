// The threads that run this process's kernels. For code that runs under ks_guarded.
#pragma once

#include "base/cpu_sets.h"

#include <sys/types.h>

// Seconds on a CPU, and ready but waiting for one. Both are zero where Linux does not count them.
typedef struct {
  double ran, waited;
} ks_thread_times;

ks_thread_times ks_thread_times_of(pid_t thread);

typedef struct {
  ks_cpu_sets cpus;      // of each thread; none if the leader has ended
  bool is_exact;         // else each thread is given the CPUs of them all
  ks_thread_times first; // of the leader
  double longest_wait;   // of the others
} ks_team;

enum { KS_ALL_BUSY_THREADS = -1 };

// The leader, and those others that have wanted a CPU for longest, which leaves out the helper
// threads of MPI and the like.
ks_team ks_team_measured(pid_t leader, int size);
// Before the threads have worked and can be told from others, from what OpenMP says of its places.
ks_team ks_team_expected(pid_t leader, int size);
