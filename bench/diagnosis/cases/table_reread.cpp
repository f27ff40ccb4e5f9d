// A table is parsed from text in each step. Mended by reading it once.
#include "case.hpp"

static void read_table(std::vector<double> &table) {
  std::ifstream file("table.txt");
  for (double &value : table) file >> value; // FAULT
}

double simulate(bool mended) {
  std::vector<double> table(20000);
  {
    std::ofstream file("table.txt");
    for (size_t i = 0; i < table.size(); i++) file << 0.37 * double(i) << '\n';
  }
  Field field("field", 12000);
  for (int step = 0; step < 200; step++) {
    if (!mended || step == 0) read_table(table);
    field(step) += table[step];
    advance(field);
  }
  return total(field);
}
