// Splits the time of MPI calls into waiting for other ranks and transfer.
#pragma once

#include "profile/profile.h"

typedef enum { KS_NEVER_WAITS, KS_POINT_TO_POINT, KS_COLLECTIVE } ks_mpi_family;

// The calls of one site and size class, over all ranks.
typedef struct {
  uint32_t node;
  int64_t stack, size_class;
  ks_mpi_family family;
  double calls, bytes, time, wait;
  double baseline; // what a call takes when no rank is late
} ks_mpi_calls;

typedef KS_ARRAY(ks_mpi_calls) ks_mpi_split;

ks_mpi_split ks_mpi_split_of(const ks_profile *profile);
double ks_mpi_wait_share(const ks_profile *profile); // of all time in MPI

static inline bool ks_is_empty_poll(const ks_mpi_calls *calls) { return calls->size_class < 0; }
