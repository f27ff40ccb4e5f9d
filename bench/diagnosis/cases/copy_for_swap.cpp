// The new state is copied over the old in each step. Mended by swapping the Views.
#include "case.hpp"

double simulate(bool mended) {
  const int count = 1000000;
  Field before("before", count), after("after", count);
  for (int step = 0; step < 600; step++) {
    Kokkos::parallel_for(
        "decay", count, KOKKOS_LAMBDA(int i) { after(i) = 0.5 * before(i) + 1; });
    if (mended)
      std::swap(before, after);
    else
      Kokkos::deep_copy(before, after); // FAULT
  }
  return total(before);
}
