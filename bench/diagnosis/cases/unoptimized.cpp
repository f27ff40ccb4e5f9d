// This file is compiled with -O0, as CMake does with no build type. Mended with -O2.
#include "case.hpp"

double simulate(bool) {
  const int count = 20000;
  Field before("before", count), after("after", count);
  for (int step = 0; step < 1500; step++) {
    auto diffuse = KOKKOS_LAMBDA(int i) { after(i + 1) = (before(i) + before(i + 2)) / 2 + 1; };
    Kokkos::parallel_for("diffuse", count - 2, diffuse); // FAULT
    std::swap(before, after);
  }
  return total(before);
}
