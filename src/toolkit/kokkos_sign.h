// Whether a file holds Kokkos, also when that is linked statically and stripped.
#pragma once

#include "symbols/elf_file.h"

typedef enum {
  KS_NO_KOKKOS_SEEN,
  KS_READS_NEW_VARIABLE, // KOKKOS_TOOLS_LIBS, from Kokkos 3.7
  KS_READS_OLD_VARIABLE, // KOKKOS_PROFILE_LIBRARY alone
} ks_kokkos_sign;

ks_kokkos_sign ks_kokkos_sign_in(ks_view file, bool is_program);
// In this process, whether or not it has been initialized.
bool ks_kokkos_is_loaded(void);
