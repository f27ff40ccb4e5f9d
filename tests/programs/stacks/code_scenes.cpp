// Real Kokkos, optimized, with time in known places. Tests find lines by their "line:" comments.
#include "burn.h"

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

#define APART __attribute__((noinline))

extern "C" void package_insert(double seconds);
extern "C" void package_wait();

namespace sim {
using Host = Kokkos::DefaultHostExecutionSpace;
using Once = Kokkos::RangePolicy<Host>;
using Field = Kokkos::View<double *, Host>;

struct Grid {
  __attribute__((always_inline)) void renumber(double seconds) {
    BURN(seconds); // line: renumber
  }
  APART void balance() {
    renumber(0.3);
    BURN(0.1); // line: balance
  }
};

struct Burner {
  double seconds;
  void operator()(int) const {
    BURN(0.75 * seconds); // line: hot
    BURN(0.25 * seconds); // line: warm
  }
};

struct Solver {
  APART void step() {
    Kokkos::parallel_for("push", Once(0, 1), Burner{0.012}); // line: long launch
    Kokkos::parallel_for("push", Once(0, 1), Burner{0.004}); // line: short launch
  }
};

APART void host_and_kernels() {
  Grid().balance();
  for (int i = 0; i < 25; i++) Solver().step();
}

APART void rest() {
  usleep(300000); // line: sleep
  asm("");
}

APART void contend() {
  std::mutex lock;
  lock.lock();
  std::thread holder([&] {
    BURN(0.2); // line: other thread
    lock.unlock();
  });
  lock.lock(); // line: lock
  holder.join();
  lock.unlock();
}

APART void dump() {
  FILE *file = fopen("/dev/null", "w");
  for (double until = cpu_seconds() + 0.3; cpu_seconds() < until;)
    for (int i = 0; i < 1000; i++) fprintf(file, "%.17g\n", until + i); // line: dump
  fclose(file);
}

APART void quick_calls() {
  Field a("a", 1000); // line: allocate
  Field b("b", 1000);
  Kokkos::deep_copy(b, a); // line: copy
  Kokkos::fence();         // line: fence
  asm("");
}

APART void hoard() {
  std::vector<Field> history;
  for (int step = 0; step < 100; step++) {
    history.emplace_back("snapshot", 50000); // line: hoard
    BURN(0.001);
  }
}

APART void crash() {
  BURN(0.05);                                // line: before crash
  *static_cast<volatile int *>(nullptr) = 0; // NOLINT; line: crash
}

APART void hang() {
  puts("hanging");
  fflush(stdout);
  sleep(100); // line: hang
  asm("");
}

APART void assemble() {
  package_insert(0.3); // line: package
  BURN(0.1);           // line: beside package
}

APART void leave_stale_frames() {
  char room[1024];
  asm("" : : "r"(room), "r"(__builtin_frame_address(0)) : "memory");
  package_insert(0);
  asm("");
}

APART void wait_in_package() {
  asm("" : : "r"(__builtin_frame_address(0)));
  leave_stale_frames();
  package_wait(); // line: wait in package
  asm("");
}

APART void count_memory_itself() {
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char *, const void *, uint64_t) {});
  Kokkos::Tools::Experimental::set_deallocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char *, const void *, uint64_t) {});
  Field a("a", 1000);
}

void healthy() {
  for (int i = 0; i < 30; i++) Kokkos::parallel_for("push", Once(0, 1), Burner{0.01});
}
} // namespace sim

int main(int count, char **words) {
  using namespace sim;
  const std::map<std::string, void (*)()> scenes = {{"mixed", host_and_kernels},
                                                    {"sleep", rest},
                                                    {"lock", contend},
                                                    {"dump", dump},
                                                    {"quick", quick_calls},
                                                    {"hoard", hoard},
                                                    {"crash", crash},
                                                    {"hang", hang},
                                                    {"healthy", healthy},
                                                    {"package", assemble},
                                                    {"callback", count_memory_itself},
                                                    {"wait", wait_in_package}};
  {
    Kokkos::ScopeGuard guard(count, words);
    if (count > 1) scenes.at(words[1])();
  }
  if (count > 2) usleep(400000);
}
