// A large scratch View is made in each step. Mended by keeping it.
#include "case.hpp"

double simulate(bool mended) {
  const int count = 5000000;
  Field field("field", 50000), flux;
  for (int step = 0; step < 30; step++) {
    if (!mended || step == 0) flux = Field("flux", count); // FAULT
    Kokkos::parallel_for(
        "flux", count, KOKKOS_LAMBDA(int i) { flux(i) = field(i / 100) + step; });
    advance(field);
  }
  return total(field) + flux(count - 1);
}
