// Each counter is copied to the host by itself. Mended with one copy of all.
#include "case.hpp"

double simulate(bool mended) {
  const int count = 16;
  Field field("field", 20000000), counters("counters", count);
  auto on_host = Kokkos::create_mirror_view(counters);
  double sum = 0;
  for (int step = 0; step < 1500; step++) {
    advance(field);
    Kokkos::parallel_for(
        "count", count, KOKKOS_LAMBDA(int i) { counters(i) = field(i); });
    if (mended) Kokkos::deep_copy(on_host, counters);
    for (int i = 0; i < count && !mended; i++)
      Kokkos::deep_copy(on_host(i), Kokkos::subview(counters, i)); // FAULT
    sum += on_host(step % count);
  }
  return sum;
}
