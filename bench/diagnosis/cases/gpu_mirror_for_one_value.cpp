// The whole field is copied to the host to read one value. Mended by copying that value.
#include "case.hpp"

double simulate(bool mended) {
  Field field("field", 2000000);
  auto mirror = Kokkos::create_mirror_view(field);
  double sum = 0;
  for (int step = 0; step < 300; step++) {
    for (int stage = 0; stage < 40; stage++) advance(field);
    if (mended)
      Kokkos::deep_copy(mirror(1), Kokkos::subview(field, 1));
    else
      Kokkos::deep_copy(mirror, field); // FAULT
    sum += mirror(1);
  }
  return sum;
}
