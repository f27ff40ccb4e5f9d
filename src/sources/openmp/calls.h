// What libkscope_openmp.so may call: OMPT's events, without OMPT's types.
#pragma once
#include <stdbool.h>

typedef enum {
  KS_OMP_PARALLEL,
  KS_OMP_IMPLICIT_TASK,
  KS_OMP_EXPLICIT_TASK,
  KS_OMP_LOOP,
  KS_OMP_SECTIONS,
  KS_OMP_SINGLE_EXECUTOR,
  KS_OMP_SINGLE_OTHER,
  KS_OMP_WORKSHARE,
  KS_OMP_DISTRIBUTE,
  KS_OMP_TASKLOOP,
  KS_OMP_MASTER,
  KS_OMP_REDUCTION,
  // Each of these is followed by the time that a thread waits in it.
  KS_OMP_IMPLICIT_BARRIER,
  KS_OMP_IMPLICIT_BARRIER_WAIT,
  KS_OMP_EXPLICIT_BARRIER,
  KS_OMP_EXPLICIT_BARRIER_WAIT,
  KS_OMP_OTHER_BARRIER,
  KS_OMP_OTHER_BARRIER_WAIT,
  KS_OMP_TASKWAIT,
  KS_OMP_TASKWAIT_WAIT,
  KS_OMP_TASKGROUP,
  KS_OMP_TASKGROUP_WAIT,
  KS_OMP_CONSTRUCT_COUNT
} ks_omp_construct;

typedef enum { KS_OMP_FLUSHES, KS_OMP_CANCELS, KS_OMP_COUNTER_COUNT } ks_omp_counter;

// The word that the runtime keeps for the tool in a task. It is NULL in an implicit task, and in an
// explicit one says where that was created.
typedef const void *ks_omp_task;

// An address is where a call of the runtime returns to, or NULL.
typedef struct {
  void (*runtime_starts)(void);
  // Returns the team. `program_invokes` tells that the program, not the runtime, calls the body.
  void *(*begin_parallel)(unsigned most_threads, bool program_invokes, const void *address);
  void (*begin_implicit_task)(void *team, unsigned thread_number);
  void (*begin)(ks_omp_construct construct, const ks_omp_task *task, const void *address);
  void (*end)(ks_omp_construct construct, const ks_omp_task *task);
  void (*create_task)(ks_omp_task *task, const void *address);
  void (*switch_task)(const ks_omp_task *from, const ks_omp_task *to);
  void (*count)(ks_omp_counter counter);
} ks_omp_calls;
