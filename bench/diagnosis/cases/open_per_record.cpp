// A history file is opened and closed for each record. Mended by keeping it open.
#include "case.hpp"

double simulate(bool mended) {
  Field field("field", 30000);
  std::FILE *file = nullptr;
  for (int step = 0; step < 80; step++) {
    advance(field);
    for (int probe = 0; probe < 1000; probe++) {
      if (file && !mended) std::fclose(file);                      // FAULT
      if (!file || !mended) file = std::fopen("history.bin", "a"); // FAULT
      if (!file) Kokkos::abort("cannot write history.bin");
      std::fwrite(&field(probe), sizeof(double), 1, file);
    }
  }
  std::fclose(file);
  return total(field);
}
