// Runs a case, and prints its seconds and its result.
#include "case.hpp"
#ifdef WITH_MPI
#include "world.hpp"
#endif

#include <string>

int main(int argc, char **argv) {
  std::string variant = argc == 2 ? argv[1] : "";
  if (variant != "faulty" && variant != "mended") {
    std::fprintf(stderr, "usage: %s faulty|mended\n", argv[0]);
    return 2;
  }
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  Kokkos::initialize(argc, argv);
  bool prints = true;
#ifdef WITH_MPI
  prints = World().rank == 0;
  MPI_Barrier(MPI_COMM_WORLD);
#endif
  Kokkos::Timer timer;
  double result = simulate(variant == "mended");
#ifdef WITH_MPI
  result = sum_of_ranks(result);
#endif
  if (prints) std::printf("%.6f %.17g\n", timer.seconds(), result);
  Kokkos::finalize();
#ifdef WITH_MPI
  MPI_Finalize();
#endif
}
