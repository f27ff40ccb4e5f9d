// Takes the profile and gets it to the user, in whichever order Kokkos, MPI and the process end.
#pragma once

#include "catalog/options.h"

void ks_results_start(const ks_options *settled);
// Looks whether MPI has started since the last time.
void ks_results_watch_mpi(void);
void ks_results_at_finalize(void);
void ks_results_at_exit(void);
