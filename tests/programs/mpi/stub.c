// An MPI for one process, such as applications ship for serial builds.
int MPI_Init(int *argc, char ***argv) { return 0; }
int MPI_Finalize(void) { return 0; }

int MPI_Allreduce(const int *out, int *in, int count, int type, int op, int comm) {
  *in = *out + count + type + op + comm;
  return 0;
}
