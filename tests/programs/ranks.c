// Real Kokkos and real MPI, started and finalized in the order that the arguments spell out.
// "1:segv" is a step for rank 1 alone; any other word is a scene.
#include "scenes.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank;

// Rank r sleeps 20 (r + 1) ms in "common", and has one kernel that no other rank has.
static void work(void) {
  char own[32];
  snprintf(own, sizeof own, "only on %d", rank);
  scenes_kernel("common", 20000 * (rank + 1));
  scenes_kernel(own, 5000);
}

static void carry_on(int number) {}

static void take_step(const char *step, int *argc, char **argv) {
  static char ignored[64];
  static MPI_Request pending;
  if (strcmp(step, "mpi") == 0) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  } else if (strcmp(step, "/mpi") == 0) {
    MPI_Finalize();
  } else if (strcmp(step, "kokkos") == 0) {
    scenes_initialize(argc, argv);
  } else if (strcmp(step, "/kokkos") == 0) {
    scenes_finalize();
  } else if (strcmp(step, "work") == 0) {
    work();
  } else if (strcmp(step, "barrier") == 0) {
    MPI_Barrier(MPI_COMM_WORLD);
  } else if (strcmp(step, "sleep") == 0) {
    sleep(2);
  } else if (strcmp(step, "nap") == 0) {
    usleep(200000);
  } else if (strcmp(step, "abort") == 0) {
    MPI_Abort(MPI_COMM_WORLD, 7);
  } else if (strcmp(step, "catch") == 0) {
    signal(SIGTERM, carry_on);
  } else if (strcmp(step, "ready") == 0) {
    fputs("ready\n", stderr);
  } else if (strcmp(step, "listen") == 0) {
    MPI_Irecv(ignored, sizeof ignored, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
              &pending);
  } else if (strcmp(step, "/listen") == 0) {
    int heard;
    MPI_Test(&pending, &heard, MPI_STATUS_IGNORE);
    if (heard) exit(9);
    MPI_Cancel(&pending);
    MPI_Request_free(&pending);
  } else if (!scenes_play(step)) {
    exit(2);
  }
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    const char *colon = strchr(argv[i], ':');
    if (!colon || strtol(argv[i], NULL, 10) == rank)
      take_step(colon ? colon + 1 : argv[i], &argc, argv);
  }
  return 0;
}
