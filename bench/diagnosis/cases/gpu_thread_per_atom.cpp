// A small system has one thread for each atom. Mended by threading over neighbours too.
#include "case.hpp"

double simulate(bool mended) {
  const int atoms = 2000, neighbours = 2000;
  Field forces("forces", atoms);
  using Teams = Kokkos::TeamPolicy<>;
  auto by_atom = KOKKOS_LAMBDA(int i) {
    double force = 0;
    for (int j = 0; j < neighbours; j++) force += relaxed(i, j, 20);
    forces(i) = force;
  };
  auto by_team = KOKKOS_LAMBDA(const Teams::member_type &team) {
    const int i = team.league_rank();
    double force = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, neighbours),
        [&](int j, double &part) { part += relaxed(i, j, 20); }, force);
    if (team.team_rank() == 0) forces(i) = force;
  };
  for (int step = 0; step < 3000; step++)
    if (mended)
      Kokkos::parallel_for("forces", Teams(atoms, 128), by_team);
    else
      Kokkos::parallel_for("forces", atoms, by_atom); // FAULT
  return total(forces);
}
