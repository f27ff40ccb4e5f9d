#include "case.hpp"

void advance(const Field &field) {
  Kokkos::parallel_for(
      "advance", field.size(), KOKKOS_LAMBDA(int i) { field(i) = relaxed(field(i), i); });
}

double total(const Field &field) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "total", field.size(), KOKKOS_LAMBDA(int i, double &part) { part += field(i); }, sum);
  return sum;
}
