#include "sources/placement/team.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/library.h"
#include "base/path.h"

#include <math.h>

#define BUSY_SHARE 0.25 // of the busiest thread's time

typedef struct {
  pid_t id;
  ks_thread_times times;
} task;

ks_thread_times ks_thread_times_of(pid_t thread) {
  enum { ENOUGH = 128 };
  char *rest;
  double ran =
      strtod(ks_file_start(ks_format("/proc/self/task/%d/schedstat", thread), ENOUGH), &rest);
  return (ks_thread_times){ran * 1e-9, strtod(rest, NULL) * 1e-9};
}

static double demand(ks_thread_times times) { return times.ran + times.waited; }

static int by_demand(const void *a, const void *b) {
  return ks_descending(demand(((const task *)a)->times), demand(((const task *)b)->times));
}

static bool add_thread(ks_team *team, pid_t thread) {
  cpu_set_t cpus;
  if (sched_getaffinity(thread, sizeof cpus, &cpus) != 0) return false;
  KS_APPEND(team->cpus, cpus);
  return true;
}

ks_team ks_team_measured(pid_t leader, int size) {
  ks_team team = {.is_exact = true, .first = ks_thread_times_of(leader)};
  if (size != 1 && demand(team.first) == 0) return ks_team_expected(leader, size);
  if (!add_thread(&team, leader) || size == 1) return team;
  KS_ARRAY(task) others = {0};
  ks_strings folders = ks_folder_list("/proc/self/task", "", "");
  KS_EACH (folder, folders) {
    pid_t id = (pid_t)strtol(ks_path_name(*folder), NULL, 10);
    if (id > 0 && id != leader) KS_APPEND(others, (task){id, ks_thread_times_of(id)});
  }
  KS_SORT(others, by_demand);
  KS_EACH (other, others) {
    double busiest = fmax(demand(team.first), demand(others.at[0].times));
    if (size == KS_ALL_BUSY_THREADS ? demand(other->times) < BUSY_SHARE * busiest
                                    : team.cpus.count >= (size_t)size)
      break;
    if (add_thread(&team, other->id))
      team.longest_wait = fmax(team.longest_wait, other->times.waited);
  }
  free(others.at);
  free(folders.at);
  return team;
}

// OpenMP has already bound the leader to the first of them. False if it binds nothing.
static bool add_openmp_places(cpu_set_t *cpus) {
  int (*binds)(void) = ks_program_symbol("omp_get_proc_bind");
  int (*count_places)(void) = ks_program_symbol("omp_get_num_places");
  int (*count_cpus)(int) = ks_program_symbol("omp_get_place_num_procs");
  void (*list_cpus)(int, int *) = ks_program_symbol("omp_get_place_proc_ids");
  if (!binds || !count_places || !count_cpus || !list_cpus || !binds()) return false;
  for (int place = 0, places = count_places(); place < places; place++) {
    int count = KS_MAX(count_cpus(place), 0), *listed = ks_zeroed((size_t)count, sizeof *listed);
    list_cpus(place, listed);
    for (int i = 0; i < count; i++) CPU_SET(listed[i], cpus);
    free(listed);
  }
  return true;
}

ks_team ks_team_expected(pid_t leader, int size) {
  ks_team team = {.is_exact = true};
  if (!add_thread(&team, leader) || size < 2) return team;
  team.is_exact = !add_openmp_places(&team.cpus.at[0]);
  cpu_set_t shared = team.cpus.at[0];
  while (team.cpus.count < (size_t)KS_MIN(size, CPU_SETSIZE)) KS_APPEND(team.cpus, shared);
  return team;
}
