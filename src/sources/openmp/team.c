#include "sources/openmp/team.h"

#include "record/frames.h"

#include <stdlib.h>

enum { MOST_THREADS = 1 << 16 }; // a program may ask for any number

void ks_omp_team_expect(ks_omp_entry *team, unsigned most_threads) {
  unsigned count = KS_MIN(most_threads, (unsigned)MOST_THREADS);
  if (count > team->worker_room) {
    free(team->workers);
    team->workers = calloc(count, sizeof *team->workers);
    team->worker_room = team->workers ? count : 0;
  }
  team->worker_count = KS_MIN(count, team->worker_room);
}

void ks_omp_team_join(const ks_omp_entry *team, ks_omp_stack *worker, unsigned thread_number) {
  worker->top->program_invokes = team->program_invokes;
  worker->top->proxy = ks_frames_join(worker->thread, team->timer);
  if (thread_number >= team->worker_count) return;
  KS_SET(worker->team, team);
  KS_PUBLISH(team->workers[thread_number], worker);
}

// The worker has arrived at the barrier, so all that it can still do is pop, under the same lock.
static void stop_clocks_of(ks_omp_stack *worker, const ks_omp_entry *team, uint64_t now) {
  ks_spin_lock(&worker->lock);
  if (KS_GET(worker->team) == team)
    for (ks_omp_entry *entry = worker->top; entry->below; entry = entry->below)
      if (entry->timer && KS_GET(entry->timer->start))
        ks_timer_stop(entry->timer, entry->timer->stopped_early = now);
  ks_spin_unlock(&worker->lock);
}

void ks_omp_team_stop_clocks(ks_omp_entry *team) {
  if (team->worker_count < 2) return;
  uint64_t now = ks_clock_ticks();
  for (unsigned i = 1; i < team->worker_count; i++) {
    ks_omp_stack *worker = KS_ACQUIRE(team->workers[i]);
    if (!worker) continue;
    KS_SET(team->workers[i], NULL);
    stop_clocks_of(worker, team, now);
  }
}
