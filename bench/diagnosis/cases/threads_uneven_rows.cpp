// The long rows come first, and so go to one thread. Mended with a dynamic schedule.
#include "case.hpp"

template <class Schedule> static void multiply(const Field &rows) {
  const int count = int(rows.size());
  Kokkos::RangePolicy<Kokkos::Schedule<Schedule>> policy(0, count, Kokkos::ChunkSize(32));
  auto row = KOKKOS_LAMBDA(int i) { rows(i) = relaxed(rows(i), i, i < count / 5 ? 1000 : 20); };
  Kokkos::parallel_for("multiply", policy, row); // FAULT
}

double simulate(bool mended) {
  Field rows("rows", 20000);
  for (int step = 0; step < 100; step++)
    mended ? multiply<Kokkos::Dynamic>(rows) : multiply<Kokkos::Static>(rows);
  return total(rows);
}
