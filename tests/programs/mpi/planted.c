// Two or more ranks with a planted wait. Each prints how long it truly waited, by the arrival times
// that all ranks compare at the end. It plays Kokkos itself, so that it needs only libkscope.so.
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void kokkosp_begin_parallel_for(const char *label, uint32_t device, uint64_t *id);
void kokkosp_end_parallel_for(uint64_t id);
void kokkosp_push_profile_region(const char *label);
void kokkosp_pop_profile_region(void);
void kokkosp_finalize_library(void);

enum { MOST_STEPS = 4000, LARGE = 4 << 20 };
#define STEP 2e-3

static int rank, size;
static char *buffers;

static double now(void) {
  struct timespec moment;
  clock_gettime(CLOCK_MONOTONIC, &moment);
  return (double)moment.tv_sec + (double)moment.tv_nsec * 1e-9;
}

#define SPIN(seconds)                                                                              \
  for (double until = now() + (seconds); now() < until;)                                           \
    for (volatile int turn = 0; turn < 2000;) turn = turn + 1

static void kernel(const char *label, double seconds) {
  uint64_t id;
  kokkosp_begin_parallel_for(label, 1, &id);
  SPIN(seconds);
  kokkosp_end_parallel_for(id);
}

__attribute__((noinline)) static void refine(void) {
  SPIN(2 * STEP); // line: refine
}

static void work(const char *fault, int step) {
  double more = strcmp(fault, "kernels") == 0 && rank == 1 ? 2 : 1;
  kernel("push", 0.6 * STEP * more);
  kernel("sort", 0.4 * STEP * more);
  if (strcmp(fault, "host") == 0 && rank == 1) refine();
  if (strcmp(fault, "turns") == 0 && rank == step % size) refine();
  if (strcmp(fault, "kernel-turns") == 0 && rank == step % size) kernel("sort", 2 * STEP);
}

static void exchange(const char *way) {
  int peer = rank ^ 1, is_done = 0;
  MPI_Request requests[2];
  if (strcmp(way, "allreduce") == 0) {
    MPI_Allreduce(MPI_IN_PLACE, buffers, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // line: allreduce
  } else if (strcmp(way, "receive") == 0 && rank % 2) {
    MPI_Ssend(buffers, 8, MPI_CHAR, peer, 0, MPI_COMM_WORLD);
  } else if (strcmp(way, "receive") == 0) {
    MPI_Recv(buffers, 8, MPI_CHAR, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else if (strcmp(way, "small") == 0) {
    for (int i = 0; i < 1000; i++)
      MPI_Sendrecv(buffers, 8, MPI_CHAR, peer, 0, buffers + LARGE, 8, MPI_CHAR, peer, 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE); // line: small
  } else {
    int bytes = strcmp(way, "large") == 0 ? LARGE : 8;
    MPI_Status statuses[2];
    MPI_Irecv(buffers + LARGE, bytes, MPI_CHAR, peer, 0, MPI_COMM_WORLD, requests);
    MPI_Isend(buffers, bytes, MPI_CHAR, peer, 0, MPI_COMM_WORLD, requests + 1);
    while (strcmp(way, "poll") == 0 && !is_done) MPI_Testall(2, requests, &is_done, statuses);
    MPI_Waitall(2, requests, statuses);
  }
}

// planted FAULT WAY STEPS
int main(int count, char **words) {
  static double arrivals[MOST_STEPS], latest[MOST_STEPS];
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int steps = count == 4 ? (int)strtol(words[3], NULL, 10) : 0;
  if (steps < 1 || steps > MOST_STEPS) MPI_Abort(MPI_COMM_WORLD, 2);
  buffers = memset(malloc(2 * (size_t)LARGE), 0, 2 * (size_t)LARGE);
  PMPI_Barrier(MPI_COMM_WORLD);
  kokkosp_push_profile_region("solve");
  for (int step = 0; step < steps; step++) {
    work(words[1], step);
    arrivals[step] = now();
    exchange(words[2]);
  }
  kokkosp_pop_profile_region();
  kokkosp_finalize_library();
  MPI_Comm partners = MPI_COMM_WORLD;
  if (strcmp(words[2], "allreduce") != 0) MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &partners);
  MPI_Allreduce(arrivals, latest, steps, MPI_DOUBLE, MPI_MAX, partners);
  double waited = 0;
  for (int step = 0; step < steps; step++) waited += latest[step] - arrivals[step];
  printf("%f\n", waited);
  MPI_Finalize();
}
