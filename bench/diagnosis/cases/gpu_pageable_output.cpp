// Each step's output goes to ordinary host memory. Mended with pinned memory.
#include "case.hpp"

template <class Space> double record(const Field &field) {
  Kokkos::View<double *, Space> output("output", field.size());
  double sum = 0;
  for (int step = 0; step < 150; step++) {
    for (int stage = 0; stage < 30; stage++) advance(field);
    Kokkos::deep_copy(output, field); // FAULT
    sum += output(step);
  }
  return sum;
}

double simulate(bool mended) {
  Field field("field", 4000000);
  return mended ? record<Kokkos::SharedHostPinnedSpace>(field) : record<Kokkos::HostSpace>(field);
}
