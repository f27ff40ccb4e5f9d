// All ranks are pinned to the same core. Mended in the command.
#include "case.hpp"
#include "world.hpp"

double simulate(bool) {
  Field field("field", 200000);
  double sum = 0;
  for (int step = 0; step < 12; step++) {
    advance(field);
    sum += sum_of_ranks(field(1));
  }
  return sum;
}
