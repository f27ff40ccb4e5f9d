// A parallel region and its workers. libomp tells a worker that the region's last barrier has ended
// only when there is new work, so the primary thread stops the workers' clocks for them.
#pragma once
#include "sources/openmp/stack.h"

// On the primary thread, if the workers will have frames open in the last barrier.
void ks_omp_team_expect(ks_omp_entry *team, unsigned most_threads);
// On a worker, whose implicit task is the top entry and has no frame yet.
void ks_omp_team_join(const ks_omp_entry *team, ks_omp_stack *worker, unsigned thread_number);
// On the primary thread, once it has passed the last barrier.
void ks_omp_team_stop_clocks(ks_omp_entry *team);
