// For a Kokkos that is built for SYCL: kokkos_sycl [STEPS [SIZE [WORK]]]. A step has two kernels,
// of which the first does WORK percent of the second's work. Prints the seconds of its loop.
#include <Kokkos_Core.hpp>

#include <cstdio>

namespace {
using space = Kokkos::DefaultExecutionSpace;

void add(const char *label, const space &queue, const Kokkos::View<float *> &values, int times) {
  Kokkos::parallel_for(
      label, Kokkos::RangePolicy<space>(queue, 0, values.size()), KOKKOS_LAMBDA(int i) {
        float value = values(i);
        for (int k = 0; k < times; k++) value = Kokkos::abs(value) + 1;
        values(i) = value;
      });
}
} // namespace

int main(int count, char **words) {
  Kokkos::ScopeGuard kokkos(count, words);
  int steps = count > 1 ? atoi(words[1]) : 20, work = count > 3 ? atoi(words[3]) : 10;
  Kokkos::View<float *> values("values", count > 2 ? atoi(words[2]) : 1 << 16);
  auto on_host = Kokkos::create_mirror(values);
  Kokkos::deep_copy(values, on_host);
  space first, second = Kokkos::Experimental::partition_space(first, 1, 1)[1];
  add("other queue", second, values, 1); // which also compiles the kernel
  Kokkos::fence();
  Kokkos::Timer timer;
  for (int step = 0; step < steps; step++) {
    add("light", first, values, work);
    add("heavy", first, values, 100);
  }
  Kokkos::fence();
  printf("%.6f\n", timer.seconds());
  Kokkos::deep_copy(on_host, values);
  // A float counts no further than 2^24.
  return on_host(0) != static_cast<float>(Kokkos::min((100 + work) * steps + 1, 1 << 24));
}
