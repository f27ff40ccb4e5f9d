// A neighbour list is resized, though it is rebuilt anyway. Mended with realloc, which frees first.
#include "case.hpp"

double simulate(bool mended) {
  Field field("field", 100000), neighbours("neighbours", 6000000);
  for (int step = 0; step < 80; step++) {
    if (step == 10 && mended) Kokkos::realloc(neighbours, 7000000);
    if (step == 10 && !mended) Kokkos::resize(neighbours, 7000000); // FAULT
    advance(field);
  }
  return total(field) + double(neighbours.size());
}
