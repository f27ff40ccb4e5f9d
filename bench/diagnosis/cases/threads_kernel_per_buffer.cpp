// Each small buffer is packed by its own kernel. Mended with one kernel for all.
#include "case.hpp"

double simulate(bool mended) {
  const int buffers = 1000, length = 32;
  Field field("field", buffers * length), packed("packed", buffers * length);
  auto pack = KOKKOS_LAMBDA(int i) { packed(i) = field(i); };
  for (int step = 0; step < 300; step++) {
    advance(field);
    if (mended) Kokkos::parallel_for("pack", packed.size(), pack);
    for (int first = 0; !mended && first < buffers * length; first += length)
      Kokkos::parallel_for("pack", Kokkos::RangePolicy<>(first, first + length), pack); // FAULT
  }
  return total(packed);
}
