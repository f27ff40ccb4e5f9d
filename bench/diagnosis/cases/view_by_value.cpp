// A small function takes its Views by value. Mended with references.
#include "case.hpp"

template <class View> __attribute__((noinline)) static void add(View to, View from, int i) {
  to(i) += from(i);
}

double simulate(bool mended) {
  Field field("field", 10000), sums("sums", 10000);
  for (int step = 0; step < 400; step++) {
    advance(field);
    for (int i = 0; i < 30000 && mended; i++) add<const Field &>(sums, field, i / 3);
    for (int i = 0; i < 30000 && !mended; i++) add<Field>(sums, field, i / 3); // FAULT
  }
  return total(sums);
}
