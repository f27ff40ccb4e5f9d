// The launcher binds all threads to one core. Mended in the command.
#include "case.hpp"

double simulate(bool) {
  Field field("field", 400000);
  for (int step = 0; step < 20; step++) advance(field);
  return total(field);
}
