// Every step's state is kept, though only the last is read. Mended by dropping the others.
#include "case.hpp"

double simulate(bool mended) {
  Field field("field", 50000);
  std::vector<Field> history;
  for (int step = 0; step < 100; step++) {
    if (mended) history.clear();
    Field state("state", 2 * field.size()); // FAULT
    state(0) = field(1);
    history.push_back(state);
    advance(field);
  }
  return total(field) + history.back()(0);
}
