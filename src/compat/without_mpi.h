// kscope records MPI calls by default, and the tools that it stands in for did not.
#pragma once

#include "profile/profile.h"

// The nodes, metrics and counters, with each MPI call's time as its parent's own.
ks_profile ks_without_mpi(const ks_profile *profile);
