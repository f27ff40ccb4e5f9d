// The whole field goes to the host and back to set a few values. Mended with a small kernel.
#include "case.hpp"

double simulate(bool mended) {
  Field field("field", 2000000);
  auto mirror = Kokkos::create_mirror_view(field);
  for (int step = 0; step < 150; step++) {
    for (int stage = 0; stage < 40; stage++) advance(field);
    if (mended) {
      Kokkos::parallel_for(
          "inflow", 10, KOKKOS_LAMBDA(int i) { field(i) = step; });
      continue;
    }
    Kokkos::deep_copy(mirror, field); // FAULT
    for (int i = 0; i < 10; i++) mirror(i) = step;
    Kokkos::deep_copy(field, mirror); // FAULT
  }
  return total(field);
}
