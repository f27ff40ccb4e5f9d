// A log of events is flushed after each line. Mended with '\n'.
#include "case.hpp"

double simulate(bool mended) {
  Field field("field", 30000);
  std::ofstream log("events.txt");
  for (int step = 0; step < 100; step++) {
    advance(field);
    for (int event = 0; event < 5000; event++) {
      if (mended)
        log << event << '\n';
      else
        log << event << std::endl; // FAULT
    }
  }
  return double(log.tellp()) + total(field);
}
