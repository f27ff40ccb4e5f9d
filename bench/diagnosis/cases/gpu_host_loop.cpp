// One part of the step has no kernel, so the field goes to the host for it. Mended by porting it.
#include "case.hpp"

double simulate(bool mended) {
  Field field("field", 20000000), wall("wall", 100000);
  auto mirror = Kokkos::create_mirror_view(wall);
  for (int step = 0; step < 300; step++) {
    for (int stage = 0; stage < 3; stage++) advance(field);
    if (mended) {
      Kokkos::parallel_for(
          "wall", wall.size(), KOKKOS_LAMBDA(int i) { wall(i) = exp(-wall(i)) + sin(0.1 * i); });
      continue;
    }
    Kokkos::deep_copy(mirror, wall);
    for (int i = 0; i < 100000; i++) mirror(i) = exp(-mirror(i)) + sin(0.1 * i); // FAULT
    Kokkos::deep_copy(wall, mirror);
  }
  return total(field) + total(wall);
}
