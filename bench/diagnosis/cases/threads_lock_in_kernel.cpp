// A kernel takes a lock to add up its errors. Mended with a reduction.
#include "case.hpp"

#include <mutex>

double simulate(bool mended) {
  const int count = 100000;
  Field field("field", 40000);
  std::mutex lock;
  double errors = 0;
  auto with_lock = [&](int i) {
    std::lock_guard<std::mutex> guard(lock); // FAULT
    errors += i % 3;
  }; // FAULT
  for (int step = 0; step < 100; step++) {
    double found = 0;
    if (mended)
      Kokkos::parallel_reduce(
          "check", count, [](int i, double &part) { part += i % 3; }, found);
    else
      Kokkos::parallel_for("check", count, with_lock); // FAULT
    errors += found;
    advance(field);
  }
  return errors + total(field);
}
