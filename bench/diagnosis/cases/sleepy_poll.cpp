// The main thread polls a helper thread with long sleeps. Mended by joining it.
#include "case.hpp"

#include <atomic>
#include <chrono>

double simulate(bool mended) {
  Field field("field", 30000);
  double sum = 0;
  for (int step = 0; step < 50; step++) {
    advance(field);
    std::atomic<bool> is_done{false};
    std::thread helper([&] {
      sum += relaxed(field(step), step, 20000);
      is_done = true;
    });
    while (!mended && !is_done) std::this_thread::sleep_for(std::chrono::milliseconds(10)); // FAULT
    helper.join();
  }
  return sum;
}
