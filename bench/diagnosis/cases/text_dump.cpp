// The field is dumped as text. Mended with one binary write.
#include "case.hpp"

static void dump(std::FILE *file, const Field &field, bool is_binary) {
  std::rewind(file);
  if (is_binary)
    std::fwrite(field.data(), sizeof(double), field.size(), file);
  else
    for (size_t i = 0; i < field.size(); i++) std::fprintf(file, "%.17g\n", field(i)); // FAULT
}

double simulate(bool mended) {
  Field field("field", 30000);
  std::FILE *file = std::fopen("field.dump", "w");
  if (!file) Kokkos::abort("cannot write field.dump");
  for (int step = 0; step < 80; step++) {
    advance(field);
    dump(file, field, mended);
  }
  std::fclose(file);
  return total(field);
}
