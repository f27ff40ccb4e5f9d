// What kscope adds to an MPI call, beside what a kernel's begin and end cost in the same process.
//
//   kscope run --quiet -o /dev/null bench/mpi_calls
//
// Each pattern runs through the wrappers, and through the functions that dlsym gives, which are
// MPI's own. The two take turns in short batches, with a batch of kernels between them, and the
// figures are medians over those rounds. One rank talks to itself, so no call waits.
#include "base/clock.h"
#include "base/kokkos.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 401, REPEATS = 500, PEERS = 6, LONGEST = 64, VIEW_HEADER = 128 };
static const double TARGET = 1.5;

#define FUNCTIONS(f)                                                                               \
  f(Send) f(Isend) f(Irecv) f(Wait) f(Waitall) f(Test) f(Sendrecv) f(Allreduce) f(Bcast)           \
      f(Barrier) f(Allgather)

typedef struct {
#define MEMBER(name) __typeof__(&MPI_##name) name; // NOLINT(bugprone-macro-parentheses)
  FUNCTIONS(MEMBER)
} functions;

static struct {
  char header[VIEW_HEADER];
  double out[PEERS * LONGEST], in[PEERS * LONGEST];
} view;
static MPI_Request unmatched;
static void (*begin_kernel)(const char *, uint32_t, uint64_t *), (*end_kernel)(uint64_t);

static void allreduce(const functions *mpi) {
  mpi->Allreduce(view.out, view.in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void broadcast(const functions *mpi) {
  mpi->Bcast(view.out, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void allgather(const functions *mpi) {
  mpi->Allgather(view.out, 1, MPI_DOUBLE, view.in, 1, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void barrier(const functions *mpi) { mpi->Barrier(MPI_COMM_WORLD); }

static void poll_once(const functions *mpi) {
  int is_done;
  mpi->Test(&unmatched, &is_done, MPI_STATUS_IGNORE);
}

static void exchange(const functions *mpi) {
  mpi->Sendrecv(view.out, 1, MPI_DOUBLE, 0, 0, view.in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD,
                MPI_STATUS_IGNORE);
}

static void one_message(const functions *mpi) {
  MPI_Request request;
  mpi->Irecv(view.in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
  mpi->Send(view.out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  mpi->Wait(&request, MPI_STATUS_IGNORE);
}

// Each site sees several sizes and places in the View.
static void halo(const functions *mpi) {
  MPI_Request requests[2 * PEERS];
  MPI_Status statuses[2 * PEERS];
  for (int i = 0; i < PEERS; i++)
    mpi->Irecv(view.in + i * LONGEST, 1 << i, MPI_DOUBLE, 0, i, MPI_COMM_WORLD, &requests[i]);
  for (int i = 0; i < PEERS; i++)
    mpi->Isend(view.out + i * LONGEST, 1 << i, MPI_DOUBLE, 0, i, MPI_COMM_WORLD,
               &requests[PEERS + i]);
  mpi->Waitall(2 * PEERS, requests, statuses);
}

static void kernel(const functions *unused) {
  uint64_t id;
  begin_kernel("Kokkos::axpby", 0, &id);
  end_kernel(id);
}

static double nanoseconds_of(void (*pattern)(const functions *), const functions *mpi) {
  uint64_t start = ks_clock_nanoseconds();
  for (int i = 0; i < REPEATS; i++) pattern(mpi);
  return (double)(ks_clock_nanoseconds() - start) / REPEATS;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values) {
  qsort(values, ROUNDS, sizeof *values, ascending);
  return values[ROUNDS / 2];
}

static functions wrapped, bare;

static bool meets_target(const char *name, void (*pattern)(const functions *), int calls) {
  double own[ROUNDS], added[ROUNDS], kernels[ROUNDS], ratios[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    own[round] = nanoseconds_of(pattern, &bare) / calls;
    added[round] = nanoseconds_of(pattern, &wrapped) / calls - own[round];
    kernels[round] = nanoseconds_of(kernel, NULL);
    ratios[round] = added[round] / kernels[round];
  }
  double ratio = median(ratios);
  printf("| %-30s | %8.1f | %8.1f | %9.1f | %5.2f |\n", name, median(own), median(added),
         median(kernels), ratio);
  return ratio <= TARGET;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
#define BIND(name)                                                                                 \
  wrapped.name = MPI_##name;                                                                       \
  *(void **)&bare.name = dlsym(RTLD_DEFAULT, "MPI_" #name);
  FUNCTIONS(BIND)
  void *core = dlopen("libkscope.so", RTLD_NOW | RTLD_NOLOAD);
  if (!core || wrapped.Send == bare.Send) {
    fprintf(stderr, "usage: kscope run --quiet -o /dev/null %s\n", argv[0]);
    return 2;
  }
  begin_kernel = dlsym(core, "kokkosp_begin_parallel_for");
  end_kernel = dlsym(core, "kokkosp_end_parallel_for");
  __typeof__(&kokkosp_allocate_data) allocate = dlsym(core, "kokkosp_allocate_data");
  allocate((ks_space_handle){"Host"}, "halo", &view, sizeof view - VIEW_HEADER);

  printf("| %-30s | Bare, ns | Added, ns | Kernel, ns | Ratio |\n|---|---|---|---|---|\n", "Calls");
  bool is_met = meets_target("Barrier", barrier, 1);
  is_met &= meets_target("Bcast", broadcast, 1);
  is_met &= meets_target("Allreduce", allreduce, 1);
  is_met &= meets_target("Allgather", allgather, 1);
  is_met &= meets_target("Sendrecv", exchange, 1);
  is_met &= meets_target("Irecv, Send, Wait", one_message, 3);
  is_met &= meets_target("6 Irecv, 6 Isend, Waitall", halo, 2 * PEERS + 1);
  MPI_Irecv(view.in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &unmatched);
  is_met &= meets_target("Test that finds nothing", poll_once, 1);
  MPI_Cancel(&unmatched);
  MPI_Wait(&unmatched, MPI_STATUS_IGNORE);
  MPI_Finalize();
  printf("The target, a ratio of at most %.1f, is %s.\n", TARGET, is_met ? "met" : "missed");
  return !is_met;
}
