// One loop of the step was never ported. Mended by making it a kernel.
#include "case.hpp"

static void react(const Field &field, int i) {
  for (int k = 0; k < 30; k++) field(i) = 1 + 1 / (1 + field(i)); // FAULT
}

double simulate(bool mended) {
  const int count = 40000;
  Field field("field", count);
  for (int step = 0; step < 120; step++) {
    advance(field);
    if (mended) Kokkos::parallel_for("react", count, [=](int i) { react(field, i); });
    for (int i = 0; i < count && !mended; i++) react(field, i); // FAULT
  }
  return total(field);
}
