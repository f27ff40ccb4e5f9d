// A scratch View is made in each step. Mended by keeping it.
#include "case.hpp"

double simulate(bool mended) {
  Field field("field", 10000000), flux;
  for (int step = 0; step < 600; step++) {
    if (!mended || step == 0) flux = Field("flux", field.size()); // FAULT
    Kokkos::parallel_for(
        "flux", field.size(), KOKKOS_LAMBDA(int i) { flux(i) = field(i) + step; });
    for (int stage = 0; stage < 2; stage++) advance(field);
  }
  return total(flux);
}
