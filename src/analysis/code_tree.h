// Trees with the user's functions in them, for the layouts that take any tree. Both cover the whole
// run: what no sample explains gets a node of its own.
#pragma once

#include "profile/profile.h"

// The call tree with its nodes in their places, and the host's own code beneath its regions.
ks_profile ks_with_host_code(const ks_profile *profile);
// Functions in place of regions, with each kernel, copy, fence and MPI call beneath its call sites.
ks_profile ks_by_function(const ks_profile *profile);
