// Launches a stencil and an axpy in turn, ten to a region, and prints the microseconds per launch.
// Usage: launches ELEMENTS REGIONS
#include <Kokkos_Core.hpp>

#include <cstdio>
#include <cstdlib>

using Vector = Kokkos::View<double *>;

void step(const Vector &x, const Vector &y) {
  const int size = static_cast<int>(x.size());
  Kokkos::Profiling::pushRegion("step");
  for (int pair = 0; pair < 5; pair++) {
    Kokkos::parallel_for(
        "stencil", Kokkos::RangePolicy<>(1, size - 1),
        KOKKOS_LAMBDA(int i) { y(i) = 0.25 * (x(i - 1) + x(i + 1)) + 0.5 * x(i); });
    Kokkos::parallel_for(
        "axpy", size, KOKKOS_LAMBDA(int i) { x(i) = 0.5 * x(i) + 0.5 * y(i); });
  }
  Kokkos::Profiling::popRegion();
}

int main(int argc, char **argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 3) return 2;
  const long size = std::strtol(argv[1], nullptr, 10), regions = std::strtol(argv[2], nullptr, 10);
  const Vector x("x", size), y("y", size);
  for (long i = 0; i < regions / 10; i++) step(x, y);
  Kokkos::fence();
  const Kokkos::Timer timer;
  for (long i = 0; i < regions; i++) step(x, y);
  Kokkos::fence();
  std::printf("microseconds=%.4f\n", timer.seconds() * 1e6 / (10.0 * static_cast<double>(regions)));
}
