// Merges the ranks' profiles up a binomial tree, inside MPI_Finalize. Some ranks may be late or may
// never take part, so every step has a deadline.
#pragma once

#include "job/mpi.h"
#include "profile/profile.h"

// Adds to the profile the ranks that arrive. True if another rank has taken it over; otherwise the
// caller is rank 0, or holds ranks that nobody else has.
bool ks_exchange(const ks_mpi *mpi, ks_profile *profile, double patience);
