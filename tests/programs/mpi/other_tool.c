// Another PMPI tool. Like Darshan, it reaches the real MPI_Init through dlsym.
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static int sends;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  __typeof__(&PMPI_Init_thread) next = dlsym(RTLD_NEXT, "PMPI_Init_thread");
  return next(argc, argv, required, provided);
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  sends++;
  return PMPI_Send(buffer, count, type, to, tag, comm);
}

int MPI_Finalize(void) {
  int total;
  PMPI_Allreduce(&sends, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("the other tool saw %d sends\n", total);
  return PMPI_Finalize();
}
