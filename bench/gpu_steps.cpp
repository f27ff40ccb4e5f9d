// A time step like a particle code's: 10 kernels, 14 small copies and about 40 fences, with the
// host waiting for each result. Prints the microseconds per step. Usage: gpu_steps PARTICLES STEPS
#include <Kokkos_Core.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>

struct Phase {
  explicit Phase(const std::string &name)
      : label(name), counts(name + ":counts", 8), mirror(Kokkos::create_mirror_view(counts)) {}
  std::string label;
  Kokkos::View<int *> counts;
  decltype(Kokkos::create_mirror_view(counts)) mirror;
};

using Vector = Kokkos::View<double *>;

void push(const std::string &label, const Vector &x, const Kokkos::View<int *> &counts, int work) {
  Kokkos::parallel_for(
      label, x.size(), KOKKOS_LAMBDA(int i) {
        double position = x(i) + i;
        for (int round = 0; round < work; round++) position = 1 / (2 + position);
        x(i) = position;
        if (i % 4096 == 0) Kokkos::atomic_inc(&counts(0));
      });
}

// Clears its counters on the device, works, and reads them back.
void run(const Phase &phase, const Vector &x, int work) {
  Kokkos::deep_copy(phase.counts, phase.mirror);
  push(phase.label, x, phase.counts, work);
  Kokkos::deep_copy(phase.mirror, phase.counts);
}

void step(const Phase (&phases)[7], const Vector &x) {
  int work = 256;
  for (const Phase &phase : phases) run(phase, x, work /= 2);
  double energy = 0;
  Kokkos::parallel_reduce(
      "energy", x.size(), KOKKOS_LAMBDA(int i, double &sum) { sum += x(i) * x(i); }, energy);
  push("emit", x, phases[0].counts, 1);
  push("compress", x, phases[0].counts, 1);
  Kokkos::fence();
}

int main(int argc, char **argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 3) return 2;
  const long steps = std::strtol(argv[2], nullptr, 10);
  const Vector x("x", std::strtol(argv[1], nullptr, 10));
  const Phase phases[] = {Phase("move"),    Phase("collide"), Phase("sort"), Phase("migrate"),
                          Phase("surface"), Phase("react"),   Phase("tally")};
  for (long i = 0; i < steps / 10; i++) step(phases, x);
  const Kokkos::Timer timer;
  for (long i = 0; i < steps; i++) step(phases, x);
  std::printf("microseconds=%.4f\n", timer.seconds() * 1e6 / static_cast<double>(steps));
}
