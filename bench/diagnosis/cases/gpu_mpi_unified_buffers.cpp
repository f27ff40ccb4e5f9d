// The halo's buffers are in unified memory. Mended with pinned memory.
#include "case.hpp"
#include "world.hpp"

template <class Space> double exchange(const Field &field) {
  const World world;
  const int count = 250000;
  Kokkos::View<double *, Space> sent("sent", count), received("received", count);
  for (int step = 0; step < 150; step++) {
    for (int stage = 0; stage < 4; stage++) advance(field);
    Kokkos::parallel_for(
        "pack", count, KOKKOS_LAMBDA(int i) { sent(i) = field(i); });
    Kokkos::fence();
    MPI_Sendrecv(sent.data(), count, MPI_DOUBLE, world.next(), 0, received.data(), // FAULT
                 count, MPI_DOUBLE, world.previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    Kokkos::parallel_for(
        "unpack", count, KOKKOS_LAMBDA(int i) { field(count + i) = received(i); });
  }
  return total(field);
}

double simulate(bool mended) {
  Field field("field", 20000000);
  return mended ? exchange<Kokkos::SharedHostPinnedSpace>(field)
                : exchange<Kokkos::SharedSpace>(field);
}
