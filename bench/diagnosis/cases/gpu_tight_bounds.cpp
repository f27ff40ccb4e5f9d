// Launch bounds leave a kernel too few registers. Mended by dropping them.
#include "case.hpp"

struct React {
  Field field;
  KOKKOS_FUNCTION void operator()(int i) const {
    constexpr int species = 32;
    double amount[species], sum = 0;
#pragma unroll
    for (int k = 0; k < species; k++) amount[k] = field(i) + k;
#pragma unroll 1
    for (int sweep = 0; sweep < 20; sweep++)
#pragma unroll
      for (int k = 0; k < species; k++)
        amount[k] = 0.5 * amount[k] + 0.25 * amount[(k + 5) % species];
#pragma unroll
    for (int k = 0; k < species; k++) sum += amount[k];
    field(i) = sum;
  }
};

double simulate(bool mended) {
  Field field("field", 2000000);
  Kokkos::RangePolicy<Kokkos::LaunchBounds<256, 8>> bounded(0, field.size());
  for (int step = 0; step < 300; step++)
    if (mended)
      Kokkos::parallel_for("react", field.size(), React{field});
    else
      Kokkos::parallel_for("react", bounded, React{field}); // FAULT
  return total(field);
}
