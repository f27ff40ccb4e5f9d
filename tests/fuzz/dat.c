// The file of the Kokkos Tools kernel timer.
#include "fuzz.h"

#include "profile/dat.h"

void fuzz_one(const ks_buffer *input) {
  ks_profile profile = ks_profile_empty();
  ks_error error;
  if (ks_dat_parse(&profile, input, &error)) fuzz_use_profile(&profile);
  ks_profile_free(&profile);
}
