// Lists with ample capacity are zeroed, though only their start is used. Mended by not doing so.
#include "case.hpp"

double simulate(bool mended) {
  const int capacity = 20000000, used = 200000;
  Field field("field", used);
  for (int phase = 0; phase < 8; phase++) {
    Field list;
    if (mended)
      list = Field(Kokkos::view_alloc(Kokkos::WithoutInitializing, "list"), capacity);
    else
      list = Field("list", capacity); // FAULT
    Kokkos::parallel_for(
        "fill", used, KOKKOS_LAMBDA(int i) { list(i) = field(i) + phase; });
    field(phase) += list(phase);
    advance(field);
  }
  return total(field);
}
