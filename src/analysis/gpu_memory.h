// Data on its way between the host and a GPU. All figures are sums over ranks.
#pragma once

#include "profile/profile.h"

// Copies that are large enough for their rate to mean something, by direction and host memory.
typedef struct {
  const char *direction, *memory;
  double seconds, calls, bytes;
} ks_gpu_transfer;

typedef KS_ARRAY(ks_gpu_transfer) ks_gpu_transfers;

ks_gpu_transfers ks_gpu_transfers_of(const ks_profile *profile); // the most time first

// One View in unified memory. `sum.node` is the kernel that waited longest for it, if any did.
typedef struct {
  ks_gpu_migrations_row sum;
  double longest_wait;
} ks_migrated_view;

typedef KS_ARRAY(ks_migrated_view) ks_migrated_views;

ks_migrated_views ks_migrated_views_of(const ks_profile *profile); // the most time first
