// What kscope knows about each OpenMP construct.
#pragma once
#include "sources/openmp/calls.h"

// An end is matched to its begin by family, since runtimes may give the two different kinds.
typedef enum {
  KS_OMP_TEAMS,
  KS_OMP_MEMBERS,
  KS_OMP_TASKS,
  KS_OMP_WORKSHARING,
  KS_OMP_BARRIERS,
  KS_OMP_WAITS,
  KS_OMP_BLOCKS
} ks_omp_family;

typedef struct {
  const char *title;
  int level; // the lowest --openmp-level that records it
  ks_omp_family family;
  bool folds; // recursive tasks would give it a node for every path
} ks_omp_traits;

extern const ks_omp_traits ks_omp_constructs[KS_OMP_CONSTRUCT_COUNT];
