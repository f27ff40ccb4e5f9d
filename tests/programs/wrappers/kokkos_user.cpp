// Real Kokkos with heap blocks and a thread inside regions. With an argument, it leaks.
#include <Kokkos_Core.hpp>

#include <cstdlib>
#include <iostream>
#include <pthread.h>
#include <vector>

using Kokkos::Profiling::popRegion;
using Kokkos::Profiling::pushRegion;

static void *volatile sink;

static void *worker(void *) {
  Kokkos::parallel_for("in thread", Kokkos::RangePolicy<Kokkos::Serial>(0, 4),
                       [](int) { std::free(std::malloc(8)); });
  return nullptr;
}

static void forget() { sink = new double[100]; }

int main(int argc, char **argv) {
  std::vector<char> outlives_kokkos(5000);
  Kokkos::initialize(argc, argv);
  {
    pushRegion("outer");
    void *block = std::malloc(300);
    pushRegion("inner");
    std::free(block);
    std::free(std::malloc(50));
    if (argc > 1) forget();
    popRegion();
    popRegion();

    pushRegion("spawn");
    Kokkos::View<char *, Kokkos::HostSpace> view("view", 1000);
    pthread_t thread;
    pthread_create(&thread, nullptr, worker, nullptr);
    pthread_join(thread, nullptr);
    popRegion();
  }
  Kokkos::finalize();
  std::cout << 1.5 << "\n"; // which makes the C library keep a buffer
}
