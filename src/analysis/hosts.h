// How the ranks of each node of a cluster, here called a host, sit on its CPUs.
#pragma once

#include "base/cpu_sets.h"
#include "profile/profile.h"

typedef struct {
  const ks_placement_row *row;
  int ranks;        // more than one where a large job's ranks were put in groups
  ks_cpu_sets cpus; // of each thread
  cpu_set_t all_cpus;
} ks_placed_rank;

typedef struct {
  const char *name;
  KS_ARRAY(ks_placed_rank) placed;
  int ranks, threads;
  int cpus, cores, sibling_stride; // of the whole host
  cpu_set_t usable;                // by this job
} ks_host;

typedef KS_ARRAY(ks_host) ks_hosts;

// None if ranks are missing or come from separate runs, since what was idle is then unknown.
ks_hosts ks_hosts_of(const ks_profile *profile);
void ks_hosts_free(ks_hosts *hosts);
// The cores of these CPUs, numbered from 0.
cpu_set_t ks_cores_of(const ks_host *host, const cpu_set_t *cpus);
int ks_usable_cores(const ks_host *host);

// What is left over when as many threads as possible get a CPU, or a core, to themselves.
typedef struct {
  cpu_set_t contested; // the CPUs that are too few for the threads that are confined to them
  int threads, places; // those threads, and the CPUs or cores that they have
  int taken;           // the CPUs or cores that any thread gets
} ks_crowd;

ks_crowd ks_crowd_on(const ks_host *host, bool by_cores);
bool ks_is_in_crowd(const ks_placed_rank *rank, const ks_crowd *crowd);
