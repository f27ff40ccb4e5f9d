// Inside libkscope_mpi.so: finding the functions that the wrappers stand in front of, and the core.
#pragma once
#include "sources/mpi/calls.h"

// NULL unless MPI is running and its calls are recorded.
extern __attribute__((visibility("hidden"))) _Atomic(const ks_mpi_core *) ks_mpi_joined;

// The function that `caller` would have got without this library, which is also stored in `kept`.
// If there is none, one that only fails.
void *ks_mpi_find_next(_Atomic(void *) *kept, const char *name, const void *caller);

// Round MPI_Init, which another tool may pass on to PMPI_Init.
void ks_mpi_init_begins(void);
void ks_mpi_init_ends(int result, const void *caller);
// The merge runs inside MPI_Finalize, so nothing is recorded from its start on.
void ks_mpi_finalize_begins(void);
