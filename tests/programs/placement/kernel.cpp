// Compiled once for each NAME, with other flags.
#include <Kokkos_Core.hpp>

void NAME(const char *label) {
  Kokkos::View<double *> values(Kokkos::view_alloc(Kokkos::WithoutInitializing, "values"), 10);
  Kokkos::parallel_for(
      label, values.size(), KOKKOS_LAMBDA(int i) { values(i) = 1.0 / (i + 1); });
  double sum;
  Kokkos::parallel_reduce(
      label, 10, KOKKOS_LAMBDA(int i, double &part) { part += values(i); }, sum);
}
