// Only the loop over blocks is parallel, and there is one block. Mended by flattening the loops.
#include "case.hpp"

double simulate(bool mended) {
  const int blocks = 1;
  Field field("field", 50000);
  const int cells = int(field.size()) / blocks;
  auto update_cell = KOKKOS_LAMBDA(int i) { field(i) = relaxed(field(i), i + 1); };
  auto update_block = KOKKOS_LAMBDA(int block) {
    for (int cell = 0; cell < cells; cell++) update_cell(block * cells + cell);
  };
  for (int step = 0; step < 100; step++) {
    advance(field);
    if (mended)
      Kokkos::parallel_for("update", blocks * cells, update_cell);
    else
      Kokkos::parallel_for("update", blocks, update_block); // FAULT
  }
  return total(field);
}
