// The begin of each MPI function, which returns its end.
#pragma once
#include "sources/mpi/calls.h"

extern ks_mpi_beginner *const ks_mpi_beginners[KS_MPI_FUNCTION_COUNT];

// Gives the launcher time to report, since an abort may kill it too. In mpi.c.
void ks_mpi_before_abort(void);
