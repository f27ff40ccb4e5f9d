// Launches the kernels of three differently built files.
#include <Kokkos_Core.hpp>

void unoptimized(const char *label);
void optimized(const char *label);
void not_inlined(const char *label);

int main(int argc, char **argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  unoptimized("unoptimized");
  optimized("optimized");
  not_inlined("not_inlined");
}
