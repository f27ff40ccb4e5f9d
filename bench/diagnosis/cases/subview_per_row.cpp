// A host loop takes a subview of each short row, and so counts references. Mended by indexing.
#include "case.hpp"

using Matrix = Kokkos::View<double *[4]>;

static void add_to_rows(const Matrix &matrix) {
  for (size_t i = 0; i < matrix.extent(0); i++) {
    Kokkos::subview(matrix, i, Kokkos::ALL)(i % 4) += 1; // FAULT
  }
}

static void add_in_place(const Matrix &matrix) {
  for (size_t i = 0; i < matrix.extent(0); i++) matrix(i, i % 4) += 1;
}

double simulate(bool mended) {
  Matrix matrix("matrix", 20000);
  Field field("field", 2000);
  for (int step = 0; step < 1500; step++) {
    mended ? add_in_place(matrix) : add_to_rows(matrix);
    advance(field);
  }
  return matrix(5, 1) + total(field);
}
