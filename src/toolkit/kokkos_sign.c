#include "toolkit/kokkos_sign.h"

#include <link.h>

// Kokkos keeps the names of its variables among its constants. Those of vendors' libraries run to
// hundreds of megabytes, so a library is searched only if it has Kokkos symbols. kscope's own
// has both the names and such a symbol.
ks_kokkos_sign ks_kokkos_sign_in(ks_view file, bool is_program) {
  ks_view symbols = ks_elf_section(file, ".dynstr");
  if (!is_program && (!ks_view_holds(symbols, "Kokkos") || ks_view_holds(symbols, "kscope_attach")))
    return KS_NO_KOKKOS_SEEN;
  ks_view constants = ks_elf_section(file, ".rodata");
  if (ks_view_holds(constants, "KOKKOS_TOOLS_LIBS")) return KS_READS_NEW_VARIABLE;
  return ks_view_holds(constants, "KOKKOS_PROFILE_LIBRARY") ? KS_READS_OLD_VARIABLE
                                                            : KS_NO_KOKKOS_SEEN;
}

static int holds_kokkos(struct dl_phdr_info *module, size_t size, void *unused) {
  bool is_program = !*module->dlpi_name;
  ks_view file = ks_elf_map(is_program ? "/proc/self/exe" : module->dlpi_name);
  ks_kokkos_sign sign = ks_kokkos_sign_in(file, is_program);
  ks_elf_unmap(file);
  return sign != KS_NO_KOKKOS_SEEN;
}

bool ks_kokkos_is_loaded(void) { return dl_iterate_phdr(holds_kokkos, NULL); }
