// Particles are shared out by number, and the costly ones come first. Mended by dealing them out.
#include "case.hpp"
#include "world.hpp"

double simulate(bool mended) {
  const World world;
  const int own = 10000, rank = world.rank, ranks = world.size;
  Field forces("forces", own);
  auto force = KOKKOS_LAMBDA(int i) {
    int id = mended ? i * ranks + rank : rank * own + i;
    forces(i) = relaxed(forces(i), id, id < own ? 400 : 100);
  };
  double energy = 0;
  for (int step = 0; step < 100; step++) {
    Kokkos::parallel_for("forces", own, force); // FAULT
    energy = sum_of_ranks(total(forces));
  }
  return energy;
}
