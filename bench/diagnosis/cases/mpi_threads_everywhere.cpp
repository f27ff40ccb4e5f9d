// Each rank starts a thread for every CPU of the node. Mended in the command.
#include "case.hpp"
#include "world.hpp"

double simulate(bool) {
  Field field("field", 100000 * std::thread::hardware_concurrency());
  double sum = 0;
  for (int step = 0; step < 25; step++) {
    advance(field);
    sum += sum_of_ranks(field(1));
  }
  return sum;
}
