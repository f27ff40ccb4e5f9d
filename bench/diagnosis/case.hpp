// What the cases share. The comment FAULT marks the lines that a finding may name.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <thread>
#include <unordered_map>
#include <vector>

using Field = Kokkos::View<double *>;

// Each case defines this. The faulty and the mended run must return the same result.
double simulate(bool mended);

KOKKOS_INLINE_FUNCTION double relaxed(double value, int i, int sweeps = 100) {
  for (int sweep = 0; sweep < sweeps; sweep++) value = 0.999 * value + 0.001 * (i % 7);
  return value;
}

// The healthy part of a time step: about 0.15 us for each element on one core.
void advance(const Field &field);
double total(const Field &field);

// A fixed stand-in for a random number below `limit`.
KOKKOS_INLINE_FUNCTION int scattered(int i, int limit) {
  return int((unsigned(i) * 2654435761U >> 8) % unsigned(limit));
}
