// Pair forces go through a View with the trait Atomic. Mended by computing each pair twice.
#include "case.hpp"

double simulate(bool mended) {
  const int atoms = 20000, reach = 20;
  Field field("field", 40000), forces("forces", atoms + reach);
  Kokkos::View<double *, Kokkos::MemoryTraits<Kokkos::Atomic>> shared = forces;
  auto by_half_list = KOKKOS_LAMBDA(int i) {
    for (int k = 1; k <= reach; k++) shared(i + k) += k; // FAULT
  };
  auto by_full_list = KOKKOS_LAMBDA(int j) {
    for (int k = std::max(1, j - atoms + 1); k <= std::min(reach, j); k++) forces(j) += k;
  };
  for (int step = 0; step < 300; step++) {
    if (mended)
      Kokkos::parallel_for("pairs", atoms + reach, by_full_list);
    else
      Kokkos::parallel_for("pairs", atoms, by_half_list);
    advance(field);
  }
  return total(forces);
}
