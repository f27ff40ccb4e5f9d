// Each cell grows a new vector of its neighbours. Mended by reusing one.
#include "case.hpp"

constexpr int cells = 20000;

static int count_neighbours(std::vector<int> &list, int cell) {
  list.clear();
  for (int k = 0; k < 9 + cell % 3; k++) list.push_back(cell + k); // FAULT
  return int(list.size());
}

double simulate(bool mended) {
  Field field("field", 20000);
  std::vector<int> kept;
  double pairs = 0;
  for (int step = 0; step < 200; step++) {
    for (int cell = 0; cell < cells; cell++) {
      std::vector<int> fresh;
      pairs += count_neighbours(mended ? kept : fresh, cell);
    }
    advance(field);
  }
  return pairs + total(field);
}
