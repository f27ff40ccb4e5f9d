// Each small boundary buffer is a message. Mended with one message for each neighbour.
#include "case.hpp"
#include "world.hpp"

double simulate(bool mended) {
  const World world;
  const int values = 16000, length = mended ? values : 8;
  Field field("field", values), halo("halo", values);
  std::vector<MPI_Request> requests(2 * values / length);
  for (int step = 0; step < 300; step++) {
    advance(field);
    MPI_Request *request = requests.data();
    for (int at = 0; at < values; at += length) {
      const double *from = &field(at);
      MPI_Irecv(&halo(at), length, MPI_DOUBLE, world.previous(), 0, MPI_COMM_WORLD, request++);
      MPI_Isend(from, length, MPI_DOUBLE, world.next(), 0, MPI_COMM_WORLD, request++); // FAULT
    }
    MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
  return total(halo);
}
