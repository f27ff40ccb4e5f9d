// Steps of four kinds of kernel, for bench/gate.py: gate_steps STEPS [KERNEL PERCENT] gives one of
// them, or "all", that much more work.
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <string>

namespace {

struct Solver {
  Kokkos::View<double *> field{"field", 4096};
  std::string slowed;
  double percent = 0;

  // `kind` is what the command line calls these calls; the label may cover several kinds.
  void relax(const char *label, const std::string &kind, int sweeps) const {
    const auto values = field;
    const auto count =
        static_cast<int>(3000 * (1 + (slowed == kind || slowed == "all" ? percent / 100 : 0)));
    Kokkos::parallel_for(
        label, count, KOKKOS_LAMBDA(int i) {
          double value = values(i);
          for (int sweep = 0; sweep < sweeps; sweep++) value = 0.999 * value + 1e-3 * i;
          values(i) = value;
        });
  }

  void step(int number) const {
    Kokkos::Profiling::pushRegion("step");
    for (int i = 0; i < 10; i++) relax("even", "even", 20);
    for (int i = 0; i < 10; i++) relax("two sizes", "short", 4);
    relax("two sizes", "longer", 160);
    for (int i = 0; i < 4; i++) relax("growing", "growing", 10 + number % 100);
    if (number % 20 == 0) relax("long", "long", 3000);
    Kokkos::Profiling::popRegion();
  }
};

} // namespace

int main(int count, char **words) {
  const Kokkos::ScopeGuard guard(count, words);
  Solver solver;
  if (count > 3) {
    solver.slowed = words[2];
    solver.percent = std::min(std::stod(words[3]), 35.0);
  }
  for (int step = 0; step < (count > 1 ? std::stoi(words[1]) : 100); step++) solver.step(step);
}
