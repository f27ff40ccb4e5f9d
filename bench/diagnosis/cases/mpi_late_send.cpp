// Each rank sends its old boundary only after its own work, so they work one after another.
// Mended by sending first.
#include "case.hpp"
#include "world.hpp"

double simulate(bool mended) {
  const World world;
  const int left = world.rank ? world.previous() : MPI_PROC_NULL;
  const int right = world.next() ? world.next() : MPI_PROC_NULL;
  Field field("field", 30000);
  double sum = 0;
  for (int step = 0; step < 60; step++) {
    double boundary = field(1), ghost = 0;
    if (mended) MPI_Send(&boundary, 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD);
    MPI_Recv(&ghost, 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // FAULT
    advance(field);
    if (!mended) MPI_Send(&boundary, 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD); // FAULT
    sum += sum_of_ranks(ghost);
  }
  return sum;
}
