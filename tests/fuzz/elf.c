// The sections that the launcher looks into, of a program that may be damaged.
#include "fuzz.h"

#include "symbols/elf_file.h"

void fuzz_one(const ks_buffer *input) {
  static const char *const names[] = {".interp", ".dynstr", ".rodata"};
  const ks_view file = {input->bytes, input->size};
  for (size_t i = 0; i < KS_COUNT(names); i++) {
    ks_view section = ks_elf_section(file, names[i]);
    if (!section.bytes) continue;
    REQUIRE(ks_is_elf(file));
    REQUIRE(section.bytes >= file.bytes &&
            section.size <= file.size - (size_t)(section.bytes - file.bytes));
    ks_view_holds(section, "KOKKOS_TOOLS_LIBS");
  }
}
