// Assembly searches a dense row for each entry that it inserts. Mended with a table of places.
#include "case.hpp"

static double assemble(int entries) {
  std::vector<int> columns;
  for (int entry = 0; entry < entries; entry++) {
    int column = scattered(entry, entries);
    bool is_new = std::find(columns.begin(), columns.end(), column) == columns.end(); // FAULT
    if (is_new) columns.push_back(column);
  }
  return double(columns.size());
}

static double assemble_with_table(int entries) {
  std::vector<int> columns, place(entries, -1);
  for (int entry = 0; entry < entries; entry++) {
    int column = scattered(entry, entries);
    if (place[column] >= 0) continue;
    place[column] = int(columns.size());
    columns.push_back(column);
  }
  return double(columns.size());
}

double simulate(bool mended) {
  Field field("field", 40000);
  double filled = 0;
  for (int step = 0; step < 50; step++) {
    filled += mended ? assemble_with_table(10000) : assemble(10000);
    advance(field);
  }
  return filled + total(field);
}
