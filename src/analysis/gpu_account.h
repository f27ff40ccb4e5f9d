// Where every second of the mean rank's GPU went. The parts add up to `elapsed`.
#pragma once

#include "analysis/account.h"
#include "analysis/code.h"

typedef struct {
  double elapsed, kernels, copies, idle;
  // The idle time, by what the host was doing.
  double host, host_kernels, mpi, allocation, blocking_copies, fences, launch, kscope, unexplained;
} ks_gpu_account;

extern const ks_account_part ks_gpu_idle_causes[]; // ends with {0}

static inline bool ks_has_gpu_account(const ks_profile *profile) {
  return profile->run.device_span > 0;
}
ks_gpu_account ks_gpu_account_of(const ks_profile *profile);
// The functions that `host` consists of, or with `in_mpi` those whose MPI calls `mpi` consists of.
ks_hot_spots ks_gpu_idle_functions(const ks_profile *profile, bool in_mpi);
