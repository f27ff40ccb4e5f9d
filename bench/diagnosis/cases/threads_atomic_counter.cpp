// All threads count into one integer. Mended with a reduction.
#include "case.hpp"

double simulate(bool mended) {
  const int particles = 400000;
  Field field("field", 40000);
  Kokkos::View<int> count("count");
  double moved = 0;
  for (int step = 0; step < 150; step++) {
    count() = 0;
    if (mended)
      Kokkos::parallel_reduce(
          "count", particles, KOKKOS_LAMBDA(int i, int &part) { part += scattered(i, 4); }, count);
    else
      Kokkos::parallel_for(
          "count", particles, KOKKOS_LAMBDA(int i) {
            Kokkos::atomic_add(&count(), scattered(i, 4)); // FAULT
          });
    moved += count();
    advance(field);
  }
  return moved + total(field);
}
