// The particles are sorted in every step, though they hardly move. Mended by sorting now and then.
#include "case.hpp"

static void sort_by_cell(std::vector<int> &cells, int step) {
  for (size_t i = 0; i < cells.size(); i++) cells[i] = scattered(int(i) + step, 100000);
  std::sort(cells.begin(), cells.end()); // FAULT
}

double simulate(bool mended) {
  Field field("field", 30000);
  std::vector<int> cells(100000);
  for (int step = 0; step <= 100; step++) {
    if (!mended || step % 50 == 0) sort_by_cell(cells, step);
    advance(field);
  }
  return total(field) + cells[500];
}
