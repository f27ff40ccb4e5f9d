// Dense ids are translated through a std::map. Mended with an array.
#include "case.hpp"

constexpr int nodes = 50000;

template <class Table> static double gather(const Table &local_of) {
  double sum = 0;
  for (int i = 0; i < nodes; i++) sum += local_of.at(scattered(i, nodes)); // FAULT
  return sum;
}

double simulate(bool mended) {
  std::map<int, int> tree;
  std::vector<int> array(nodes);
  for (int id = 0; id < nodes; id++) (mended ? array[id] : tree[id]) = nodes - id;
  Field field("field", 30000);
  double sum = 0;
  for (int step = 0; step < 70; step++) {
    sum += mended ? gather(array) : gather(tree);
    advance(field);
  }
  return sum + total(field);
}
