// Each thread walks along its own row of a LayoutRight View. Mended with LayoutLeft.
#include "case.hpp"

template <class Layout> double scale(int rows, int columns) {
  Kokkos::View<double **, Layout> matrix("matrix", rows, columns);
  Field sums("sums", rows);
  auto scale_row = KOKKOS_LAMBDA(int i) {
    double sum = 0;
    for (int j = 0; j < columns; j++) sum += matrix(i, j) = 0.5 * matrix(i, j) + j; // FAULT
    sums(i) = sum;
  };
  for (int step = 0; step < 150; step++) Kokkos::parallel_for("scale", rows, scale_row); // FAULT
  return total(sums);
}

double simulate(bool mended) {
  return mended ? scale<Kokkos::LayoutLeft>(1000000, 64) : scale<Kokkos::LayoutRight>(1000000, 64);
}
