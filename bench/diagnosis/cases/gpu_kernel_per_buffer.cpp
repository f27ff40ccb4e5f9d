// Each small buffer is packed by its own kernel. Mended with one kernel for all.
#include "case.hpp"

double simulate(bool mended) {
  const int buffers = 500, length = 256;
  Field field("field", 20000000), packed("packed", buffers * length);
  auto pack = KOKKOS_LAMBDA(int i) { packed(i) = field(i); };
  for (int step = 0; step < 300; step++) {
    for (int stage = 0; stage < 3; stage++) advance(field);
    if (mended) Kokkos::parallel_for("pack", packed.size(), pack);
    for (int first = 0; !mended && first < buffers * length; first += length)
      Kokkos::parallel_for("pack", Kokkos::RangePolicy<>(first, first + length), pack); // FAULT
  }
  return total(packed);
}
