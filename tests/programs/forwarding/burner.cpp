// Burns CPU time in three functions: outside kernels, in a kernel, and on a thread that works for a
// kernel. A forked child exits in between.
#include <Kokkos_Core.hpp>

#include <cstdlib>
#include <ctime>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

__attribute__((always_inline)) inline void burn(int steps) {
  volatile double sum = 0;
  for (std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 6;)
    for (int i = 0; i < steps; i++) sum = sum + 1;
}

// The steps differ, or the compiler would make one function of the three.
__attribute__((noinline)) void burn_outside() { burn(100001); }
__attribute__((noinline)) void burn_in_kernel() { burn(100002); }
__attribute__((noinline)) void burn_on_worker() { burn(100003); }

} // namespace

int main(int count, char **words) {
  Kokkos::ScopeGuard kokkos(count, words);
  Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> once(0, 1);
  Kokkos::Profiling::pushRegion("step");
  burn_outside();
  pid_t child = fork();
  if (child == 0) std::exit(0);
  waitpid(child, nullptr, 0);
  Kokkos::parallel_for("own", once, [](int) { burn_in_kernel(); });
  Kokkos::parallel_for("shared", once, [](int) { std::thread(burn_on_worker).join(); });
  burn_outside();
  Kokkos::Profiling::popRegion();
}
