// The halo is staged through ordinary host memory. Mended by staging through pinned memory.
#include "case.hpp"
#include "world.hpp"

template <class Space> double exchange(const Field &field) {
  const World world;
  const int count = 1000000;
  Kokkos::View<double *, Space> sent("sent", count), received("received", count);
  auto edge = Kokkos::subview(field, std::pair(0, count));
  auto ghosts = Kokkos::subview(field, std::pair(count, 2 * count));
  for (int step = 0; step < 120; step++) {
    for (int stage = 0; stage < 4; stage++) advance(field);
    Kokkos::deep_copy(sent, edge); // FAULT
    MPI_Sendrecv(sent.data(), count, MPI_DOUBLE, world.next(), 0, received.data(), count,
                 MPI_DOUBLE, world.previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    Kokkos::deep_copy(ghosts, received); // FAULT
  }
  return total(field);
}

double simulate(bool mended) {
  Field field("field", 20000000);
  return mended ? exchange<Kokkos::SharedHostPinnedSpace>(field)
                : exchange<Kokkos::HostSpace>(field);
}
