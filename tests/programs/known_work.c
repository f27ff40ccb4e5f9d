// Real Kokkos kernels that each use a known amount of one resource. Usage: known_work KERNEL...
#include "scenes.h"
#include "steps.h"

#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4, PAGES = 4096, BLOCK = 1 << 20, NAPS = 20 };

static double own_cpu_seconds(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

// Mostly in user mode, where counters count.
static void burn(void) {
  for (double until = own_cpu_seconds() + 0.04; own_cpu_seconds() < until;)
    for (volatile int i = 0; i < 10000; i++) continue;
}

static void touch(void) {
  size_t page = (size_t)getpagesize();
  char *block =
      mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) abort();
  madvise(block, PAGES * page, MADV_NOHUGEPAGE);
  for (size_t i = 0; i < PAGES; i++) block[i * page] = 1;
}

static void *both(void *unused) {
  touch();
  burn();
  return NULL;
}

static void on_one(void) { both(NULL); }

// Kokkos's OpenMP back end has started the team already.
static void on_pool(void) {
#pragma omp parallel if (!omp_in_parallel())
  both(NULL);
}

static void on_new_threads(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], NULL, both, NULL) != 0) abort();
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void nap(void) {
  for (int i = 0; i < NAPS; i++) usleep(1000);
}

static void copy_block(void) {
  static char block[BLOCK];
  int from = open("/dev/zero", O_RDONLY), to = open("/dev/null", O_WRONLY);
  if (read(from, block, BLOCK) != BLOCK || write(to, block, BLOCK / 2) != BLOCK / 2) abort();
  close(from);
  close(to);
}

// Plays the processor's part in a made-up powercap folder.
static void use_energy(void) {
  FILE *counter = fopen("powercap/intel-rapl:0/energy_uj", "w");
  if (!counter || fputs("2000000\n", counter) < 0 || fclose(counter) != 0) abort();
}

int main(int argc, char **argv) {
  static const named_step kernels[] = {
      {"burn", burn},     {"touch", touch},        {"one", on_one},
      {"pool", on_pool},  {"new", on_new_threads}, {"nap", nap},
      {"io", copy_block}, {"energy", use_energy},  {"_hidden", nap}};
  omp_set_num_threads(THREADS);
  _Atomic int started = 0; // the pool is older than the tool, as with Kokkos's own
#pragma omp parallel
  started++;
  scenes_initialize(&argc, argv);
  for (int i = 1; i < argc; i++) {
    step_body *body = STEP_NAMED(kernels, argv[i]);
    scenes_call(argv[i], body, body == on_pool);
  }
  scenes_finalize();
  return started != THREADS;
}
