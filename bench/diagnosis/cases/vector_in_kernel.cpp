// Each iteration of a kernel makes its work arrays on the heap. Mended with arrays on the stack.
#include "case.hpp"

static double weigh(double *weights, int i) {
  double sum = 0;
  for (int k = 0; k < 4; k++) weights[scattered(i + k, 4)] += k;
  for (int k = 0; k < 4; k++) sum += weights[k] * k;
  return sum;
}

double simulate(bool mended) {
  Field field("field", 100000);
  for (int step = 0; step < 300; step++)
    Kokkos::parallel_for("weigh", field.size(), [=](int i) {
      double on_stack[4] = {};
      std::vector<double> on_heap(mended ? 0 : 4); // FAULT
      field(i) += weigh(mended ? on_stack : on_heap.data(), i);
    }); // FAULT
  return total(field);
}
