// Rank 0 writes a text dump in every step while the others wait. Mended with a binary dump.
#include "case.hpp"
#include "world.hpp"

double simulate(bool mended) {
  const World world;
  Field field("field", 30000);
  std::FILE *file = world.rank == 0 ? std::fopen("field.dump", "w") : nullptr;
  double sum = 0;
  for (int step = 0; step < 80; step++) {
    advance(field);
    if (file) std::rewind(file);
    if (file && mended) std::fwrite(field.data(), sizeof(double), field.size(), file);
    for (size_t i = 0; file && !mended && i < field.size(); i++)
      std::fprintf(file, "%.17g\n", field(i)); // FAULT
    sum += sum_of_ranks(field(1));
  }
  if (file) std::fclose(file);
  return sum;
}
