// A program that uses MPI only if it finds one. With an argument it plays Kokkos's part too.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((weak)) int MPI_Init(int *argc, char ***argv);
__attribute__((weak)) int MPI_Finalize(void);
__attribute__((weak)) int MPI_Allreduce(const int *out, int *in, int count, int type, int op,
                                        int comm);

#ifdef OWN_OPTIONS
const char *__asan_default_options(void) { return "detect_leaks=0"; } // NOLINT: the sanitizer's
#endif

int main(int argc, char **argv) {
  int sum = 0;
  if (MPI_Init) {
    MPI_Init(NULL, NULL);
    MPI_Allreduce(&(int){1}, &sum, 10, 100, 1000, 10000);
    MPI_Finalize();
  }
  printf("sum %d, %s by dlsym\n", sum, dlsym(RTLD_DEFAULT, "MPI_Init") ? "found" : "not found");
  void *tool = argc > 1 ? dlopen(getenv(argv[1]), RTLD_NOW) : NULL;
  void (*mark)(const char *) = tool ? dlsym(tool, "kokkosp_profile_event") : NULL;
  if (mark) mark("here");
  return 0;
}
