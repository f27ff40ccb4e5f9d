// Rank 0 works out the statistics for all. Mended by giving each rank a part.
#include "case.hpp"
#include "world.hpp"

static double statistics(int first, int stride) {
  double sum = 0;
  for (int probe = first; probe < 2000000; probe += stride) sum += 1 / (1.0 + probe); // FAULT
  return sum;
}

double simulate(bool mended) {
  const World world;
  Field field("field", 80000);
  double sum = 0;
  for (int step = 0; step < 40; step++) {
    advance(field);
    double own = 0;
    for (int moment = 0; moment < 4; moment++)
      if (mended || world.rank == 0)
        own += mended ? statistics(moment + world.rank, world.size) : statistics(moment, 1);
    sum += sum_of_ranks(own);
  }
  return sum + total(field);
}
