// Particles add their charge to a small grid with atomics. Mended with a ScatterView.
#include "case.hpp"

#include <Kokkos_ScatterView.hpp>

double simulate(bool mended) {
  const int particles = 200000, cells = 512;
  Field field("field", 40000), charge("charge", cells);
  Kokkos::Experimental::ScatterView<double *> copies(charge);
  for (int step = 0; step < 150; step++) {
    if (mended)
      Kokkos::parallel_for(
          "deposit", particles,
          KOKKOS_LAMBDA(int i) { copies.access()(scattered(i, cells)) += 1; });
    else
      Kokkos::parallel_for(
          "deposit", particles, KOKKOS_LAMBDA(int i) {
            Kokkos::atomic_add(&charge(scattered(i, cells)), 1.0); // FAULT
          });
    advance(field);
  }
  if (mended) Kokkos::Experimental::contribute(charge, copies);
  return total(field) + total(charge);
}
