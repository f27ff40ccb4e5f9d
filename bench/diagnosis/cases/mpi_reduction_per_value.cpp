// Each bin of a histogram is reduced by itself. Mended with one reduction of all.
#include "case.hpp"
#include "world.hpp"

double simulate(bool mended) {
  const int bins = 4000, length = mended ? bins : 1;
  Field field("field", 10000), sums("sums", bins);
  for (int step = 0; step < 200; step++) {
    advance(field);
    for (int bin = 0; bin < bins; bin += length)
      MPI_Allreduce(&field(bin), &sums(bin), length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // FAULT
  }
  return total(sums);
}
