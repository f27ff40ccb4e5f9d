// The host reads probes from a field in unified memory in each step. Mended with a reduction.
#include "case.hpp"

double simulate(bool mended) {
  const int count = 4000000, stride = 4096;
  Kokkos::View<double *, Kokkos::SharedSpace> field("field", count);
  auto relax = KOKKOS_LAMBDA(int i) { field(i) = relaxed(field(i), i, 4000); };
  auto probe = KOKKOS_LAMBDA(int k, double &part) { part += field(k * stride); };
  double sum = 0;
  for (int step = 0; step < 50; step++) {
    Kokkos::parallel_for("relax", count, relax);
    Kokkos::fence();
    double probes = 0;
    if (mended) Kokkos::parallel_reduce("probe", count / stride, probe, probes);
    for (int k = 0; k < count / stride && !mended; k++) probes += field(k * stride); // FAULT
    sum += probes;
  }
  return sum;
}
