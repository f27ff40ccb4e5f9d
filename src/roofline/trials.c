#include "roofline/trials.h"

#include "base/clock.h"
#include "base/ticker.h"
#include "base/units.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

// Trials are timed by deadline and not by size, so a slow machine takes no longer than a fast one.
#define WARM_UP_SECONDS 0.010
#define TRIAL_SECONDS 0.025
enum { ROUNDS = 5, SLICE = 4 << 20, PASSES_WITHOUT_DATA = 1 << 13, HUGE_PAGE = 2 << 20 };

typedef struct {
  struct crew *crew;
  pthread_t thread;
  char *memory;
  size_t cursor;
  double start, end, cpu_seconds, work; // of the latest trial
} worker;

typedef struct crew {
  ks_trial *trials;
  size_t trial_count, memory_size; // the latter for each worker
  worker *workers;
  size_t worker_count;
  pthread_mutex_t gate; // held until it is known whether all workers could start
  bool is_complete;
  pthread_barrier_t barrier;
} crew;

static double cpu_seconds(void) { return (double)ks_clock_read(CLOCK_THREAD_CPUTIME_ID) * 1e-9; }

// Enough work to hide a reading of the clock. A large working set is walked a slice at a time.
static double run_slice(worker *self, const ks_trial *trial) {
  char *data = self->memory + trial->offset;
  if (!trial->size) return trial->loop(NULL, 0, PASSES_WITHOUT_DATA);
  if (trial->size <= SLICE) return trial->loop(data, trial->size, SLICE / trial->size);
  size_t from = self->cursor % trial->size, size = KS_MIN(SLICE, trial->size - from);
  self->cursor += size;
  return trial->loop(data + from, size, 1);
}

static void run_for(worker *self, const ks_trial *trial, double seconds) {
  double work = 0, start = ks_clock_seconds(), cpu_before = cpu_seconds(), now;
  do work += run_slice(self, trial);
  while ((now = ks_clock_seconds()) < start + seconds);
  self->cpu_seconds = cpu_seconds() - cpu_before;
  self->start = start;
  self->end = now;
  self->work = work;
}

// From the first start to the last end, so that threads that took turns do not count as parallel.
static void score(const crew *all, ks_trial *trial) {
  double start = INFINITY, end = 0, work = 0, used = 0;
  for (const worker *one = all->workers; one < all->workers + all->worker_count; one++) {
    start = fmin(start, one->start);
    end = fmax(end, one->end);
    work += one->work;
    used += one->cpu_seconds;
  }
  if (work / (end - start) <= trial->rate) return;
  trial->rate = work / (end - start);
  trial->cpu_share = used / (end - start) / (double)all->worker_count;
}

static void *take_part(void *argument) {
  worker *self = argument;
  crew *all = self->crew;
  ks_own_work++;
  pthread_mutex_lock(&all->gate);
  pthread_mutex_unlock(&all->gate);
  if (!all->is_complete) return NULL;
  // The first touch puts the pages near this CPU. Not zeros, whose stores some CPUs skip.
  memset(self->memory, 0x3f, all->memory_size);
  // In rounds, so that a burst of other work spoils one trial of each loop and not all of one.
  for (size_t turn = 0; turn < ROUNDS * all->trial_count; turn++) {
    ks_trial *trial = &all->trials[turn % all->trial_count];
    pthread_barrier_wait(&all->barrier);
    run_for(self, trial, WARM_UP_SECONDS);
    pthread_barrier_wait(&all->barrier);
    run_for(self, trial, TRIAL_SECONDS);
    pthread_barrier_wait(&all->barrier);
    if (self == all->workers) score(all, trial);
  }
  return NULL;
}

// Returns an error number.
static int start_on(worker *one, int cpu) {
  cpu_set_t *mask = CPU_ALLOC(cpu + 1);
  if (!mask) return ENOMEM;
  size_t mask_size = CPU_ALLOC_SIZE(cpu + 1);
  CPU_ZERO_S(mask_size, mask);
  CPU_SET_S(cpu, mask_size, mask);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  int cause = pthread_attr_setaffinity_np(&attributes, mask_size, mask);
  if (!cause) cause = ks_thread_start(&one->thread, &attributes, take_part, one);
  pthread_attr_destroy(&attributes);
  CPU_FREE(mask);
  return cause;
}

static bool run_crew(crew *all, char *memory, const ks_machine *machine, ks_error *error) {
  pthread_barrier_init(&all->barrier, NULL, (unsigned)all->worker_count);
  pthread_mutex_lock(&all->gate);
  size_t started = 0;
  int cause = 0;
  for (; started < all->worker_count; started++) {
    all->workers[started] = (worker){.crew = all, .memory = memory + started * all->memory_size};
    cause = start_on(&all->workers[started], machine->cpus.at[started]);
    if (cause) break;
  }
  all->is_complete = !cause;
  pthread_mutex_unlock(&all->gate);
  for (size_t i = 0; i < started; i++) pthread_join(all->workers[i].thread, NULL);
  pthread_barrier_destroy(&all->barrier);
  return !cause || KS_FAIL(error, "cannot start a thread on CPU %d: %s", machine->cpus.at[started],
                           strerror(cause));
}

static size_t in_huge_pages(size_t size) { return (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE; }

bool ks_trials_run(ks_trial *trials, size_t count, const ks_machine *machine, ks_error *error) {
  crew all = {.trials = trials,
              .trial_count = count,
              .workers = ks_zeroed(machine->cpus.count, sizeof(worker)),
              .worker_count = machine->cpus.count,
              .gate = PTHREAD_MUTEX_INITIALIZER};
  for (size_t i = 0; i < count; i++)
    all.memory_size = KS_MAX(all.memory_size, in_huge_pages(trials[i].offset + trials[i].size));
  size_t size = all.memory_size * all.worker_count + HUGE_PAGE;
  char *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  bool has_run = mapped != MAP_FAILED || KS_FAIL(error, "cannot get %s of memory to measure with",
                                                 ks_bytes((double)size).text);
  if (has_run) {
    madvise(mapped, size, MADV_HUGEPAGE);
    has_run = run_crew(&all, (char *)in_huge_pages((uintptr_t)mapped), machine, error);
    munmap(mapped, size);
  }
  free(all.workers);
  return has_run;
}
