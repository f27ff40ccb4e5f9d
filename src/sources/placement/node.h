// What a node offers this process, from Linux's files. For code that runs under ks_guarded.
// `root` goes before each path: it is empty, but for a test with a made-up machine.
#pragma once

#include "base/cpu_sets.h"

typedef struct {
  int cpus, cores;
  int sibling_stride; // between the numbers of a core's CPUs; 0 if it has one, or they follow no
                      // rule
  cpu_set_t usable;   // what the cgroup allows, whatever this process is bound to
} ks_node_cpus;

ks_node_cpus ks_node_cpus_read(const char *root);

// The tightest quota on the way up from this process's cgroup, in version 1 or 2.
typedef struct {
  double cpus;      // 0 if there is none
  double throttled; // seconds so far, summed over CPUs
} ks_cpu_quota;

ks_cpu_quota ks_cpu_quota_read(const char *root);

typedef enum { KS_NVIDIA, KS_AMD, KS_INTEL, KS_GPU_MAKER_COUNT } ks_gpu_maker;

// The numbers of the device files that this process may open. Empty if the node's GPUs of that
// maker are of several models, since one may be for a display.
cpu_set_t ks_reachable_gpus(const char *root, ks_gpu_maker maker);
// What the variables that hide GPUs make of a runtime's device number, or NULL if that is unknown.
const char *ks_gpu_behind(ks_gpu_maker maker, int device);
