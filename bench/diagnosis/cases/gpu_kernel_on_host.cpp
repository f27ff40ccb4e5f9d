// One kernel names the host's execution space. Mended by running it on the GPU.
#include "case.hpp"

template <class Space> double run_walls(const Field &field) {
  Kokkos::View<double *, Space> wall("wall", 10000);
  Kokkos::RangePolicy<Space> policy(0, wall.size());
  auto heat = KOKKOS_LAMBDA(int i) { wall(i) = relaxed(wall(i), i); };
  for (int step = 0; step < 300; step++) {
    for (int stage = 0; stage < 3; stage++) advance(field);
    Kokkos::parallel_for("wall", policy, heat); // FAULT
  }
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), wall)(1) + total(field);
}

double simulate(bool mended) {
  Field field("field", 20000000);
  return mended ? run_walls<Kokkos::DefaultExecutionSpace>(field)
                : run_walls<Kokkos::DefaultHostExecutionSpace>(field);
}
