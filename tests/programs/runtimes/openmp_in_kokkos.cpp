// Parallel regions inside a kernel and round a Kokkos region. With an argument, also before Kokkos.
#include <Kokkos_Core.hpp>

static volatile thread_local int sink;

extern "C" void spread() {
#pragma omp parallel
  {
    for (int i = 0; i < 2; i++) {
      Kokkos::Profiling::pushRegion("piece");
      sink = i;
      Kokkos::Profiling::popRegion();
    }
  }
}

extern "C" void outside() {
#pragma omp parallel
  sink = 1;
}

int main(int count, char **) {
  if (count > 1) outside();
  Kokkos::initialize();
  Kokkos::parallel_for("kernel", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 3),
                       [](int) { spread(); });
  Kokkos::finalize();
  outside();
}
