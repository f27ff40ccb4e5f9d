// A kernel walks along the rows of a LayoutLeft View on the host. Mended with LayoutRight.
#include "case.hpp"

template <class Layout> static double multiply(int size) {
  Kokkos::View<double **, Layout> matrix("matrix", size, size);
  Field sums("sums", size);
  for (int step = 0; step < 60; step++)
    Kokkos::parallel_for( // FAULT
        "row sums", size, KOKKOS_LAMBDA(int i) {
          double sum = 0;
          for (int j = 0; j < size; j++) sum += matrix(i, j) + 1; // FAULT
          sums(i) += sum;
        });
  return total(sums);
}

double simulate(bool mended) {
  return mended ? multiply<Kokkos::LayoutRight>(2048) : multiply<Kokkos::LayoutLeft>(2048);
}
