// OpenMP without Kokkos. Each argument names a scene, and the tests ask for two threads.
#include "../steps.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static _Thread_local volatile int sink;

static void loops(void) {
  for (int step = 0; step < 3; step++) {
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
      for (int i = 0; i < 100; i++) sink++;
    }
  }
}

static void constructs(void) {
#pragma omp parallel
  {
#pragma omp single
    sink++;
#pragma omp master
    sink++;
#pragma omp barrier
#pragma omp sections
    {
#pragma omp section
      sink++;
#pragma omp section
      sink++;
    }
#pragma omp single nowait
    sink++;
  }
}

static void reduction(void) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(1)
  for (int i = 0; i < 100; i++) sum += i;
  sink = sum;
}

static void inner(void) {
#pragma omp parallel
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 10; i++) sink++;
  }
}

static void nested(void) {
  for (int step = 0; step < 5; step++) {
#pragma omp parallel
    inner();
  }
}

static void teams(void) {
#pragma omp teams distribute num_teams(2)
  for (int i = 0; i < 2; i++) inner();
}

static void split(int depth) {
  if (depth == 0) return;
#pragma omp task
  split(depth - 1);
#pragma omp task
  split(depth - 1);
#pragma omp taskwait
}

static void tasks(void) {
#pragma omp parallel
#pragma omp single nowait
  split(12);
}

static void taskloop(void) {
#pragma omp parallel
#pragma omp single
#pragma omp taskloop num_tasks(8)
  for (int i = 0; i < 64; i++) sink++;
}

static void untied(void) {
#pragma omp parallel
#pragma omp single nowait
  for (int i = 0; i < 2000; i++) {
#pragma omp task untied
    {
#pragma omp taskgroup
      {
#pragma omp task
        sink++;
#pragma omp taskyield
      }
    }
  }
}

static void cancel(void) {
#pragma omp parallel
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 100; i++) {
#pragma omp cancel for if (i == 0)
    }
#pragma omp flush
#pragma omp barrier
  }
}

static void cancel_last(void) {
#pragma omp parallel
  {
    sink++;
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 100; i++) {
#pragma omp cancel for
    }
  }
}

static void idle(void) {
  for (int step = 0; step < 2; step++) {
#pragma omp parallel
    sink++;
    usleep(50000);
  }
}

static void killed(void) {
  idle();
  cancel_last();
  _exit(3);
}

static void *run_loops(void *unused) {
  loops();
  return NULL;
}

static void threads(void) {
  for (int i = 0; i < 4; i++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_loops, NULL) == 0) pthread_join(thread, NULL);
  }
}

static void forked(void) {
  loops();
  if (fork() == 0) {
    loops();
    _exit(0);
  }
  int status;
  if (wait(&status) < 0 || status != 0) abort();
}

static void errors(void) {
  loops(); // the runtime itself sets errno as it starts
  errno = EDOM;
#pragma omp parallel num_threads(1)
  if (errno != EDOM) abort();
}

static void library(void) {
  if (!dlopen(getenv("LIBRARY"), RTLD_NOW)) abort();
}

static void cpus(void) {
  cpu_set_t all, own;
  CPU_ZERO(&all);
#pragma omp parallel private(own)
#pragma omp critical
  if (sched_getaffinity(0, sizeof own, &own) == 0) CPU_OR(&all, &all, &own);
  printf("%d\n", CPU_COUNT(&all));
}

#define SCENE(name)                                                                                \
  { #name, name }

int main(int count, char **words) {
  static const named_step scenes[] = {
      SCENE(loops),  SCENE(constructs), SCENE(reduction), SCENE(nested),
      SCENE(teams),  SCENE(tasks),      SCENE(taskloop),  SCENE(untied),
      SCENE(cancel), SCENE(idle),       SCENE(killed),    SCENE(threads),
      SCENE(forked), SCENE(errors),     SCENE(library),   SCENE(cpus)};
  for (int word = 1; word < count; word++) STEP_NAMED(scenes, words[word])();
  return 0;
}
