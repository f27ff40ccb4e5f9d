// A parallel region that runs while dlopen holds the loader's lock, in a library with no symbols.
static volatile _Atomic int sink;

__attribute__((constructor)) static void fill(void) {
#pragma omp parallel
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 10; i++) sink++;
#pragma omp task
    {
#pragma omp taskwait
    }
  }
}
