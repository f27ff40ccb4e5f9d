// The .dat files of the Kokkos Tools kernel timer: the run's seconds, then one record for each
// label. They have native byte order, no padding and no mark of their own.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"
#include "profile/profile.h"

typedef struct {
  ks_kind kind; // a kernel or a region
  const char *label;
  double calls, seconds, squared_seconds;
} ks_dat_record;

void ks_dat_put_record(ks_buffer *out, const ks_dat_record *record);
// Fills an empty profile with one rank, whose nodes are all at the top.
bool ks_dat_parse(ks_profile *profile, const ks_buffer *content, ks_error *error);
