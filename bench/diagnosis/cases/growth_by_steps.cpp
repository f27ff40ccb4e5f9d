// A list is resized for each batch of new particles. Mended by doubling its capacity.
#include "case.hpp"

double simulate(bool mended) {
  const size_t batch = 1000;
  Field field("field", 2000), particles("particles", batch);
  for (size_t count = batch; count <= 1000 * batch; count += batch) {
    if (count > particles.size()) Kokkos::resize(particles, mended ? 2 * count : count); // FAULT
    particles(count - 1) = double(count);
    advance(field);
  }
  return total(field) + total(particles);
}
