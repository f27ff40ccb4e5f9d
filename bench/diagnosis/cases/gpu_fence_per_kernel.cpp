// A fence follows each kernel, though the host reads nothing. Mended by dropping it.
#include "case.hpp"

double simulate(bool mended) {
  Field field("field", 1000000);
  for (int step = 0; step < 30000; step++) {
    advance(field);
    if (!mended) Kokkos::fence(); // FAULT
  }
  return total(field);
}
