// Each norm goes to the host, only to be passed to the next kernel. Mended by leaving it in a View.
#include "case.hpp"

double simulate(bool mended) {
  const int count = 2000000;
  Field field("field", count);
  Kokkos::View<double> on_device("norm");
  auto square = KOKKOS_LAMBDA(int i, double &sum) { sum += field(i) * field(i); };
  for (int step = 0; step < 12000; step++) {
    double norm = 0;
    if (mended)
      Kokkos::parallel_reduce("norm", count, square, on_device);
    else
      Kokkos::parallel_reduce("norm", count, square, norm); // FAULT
    Kokkos::parallel_for(
        "scale", count,
        KOKKOS_LAMBDA(int i) { field(i) = 1 + field(i) / (1 + (mended ? on_device() : norm)); });
  }
  return total(field);
}
