// RAJA without Kokkos. It prints what this RAJA can do.
#include <RAJA/RAJA.hpp>

#include <cstdio>

int main() {
#ifdef RAJA_ENABLE_RUNTIME_PLUGINS
  std::puts("loads plug-ins");
#endif
  RAJA::TypedRangeSegment<int> range(0, 4);
  for (int step = 0; step < 3; step++)
    RAJA::forall<RAJA::seq_exec>(range,
                                 [=](int) { RAJA::forall<RAJA::seq_exec>(range, [](int) {}); });
#if RAJA_VERSION_MAJOR * 100 + RAJA_VERSION_MINOR >= 202509
  std::puts("names kernels");
  RAJA::forall<RAJA::seq_exec>(range, RAJA::Name("axpy"), [](int) {});
#endif
}
