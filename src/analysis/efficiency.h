// The efficiencies of the POP methodology, from 0 to 1. Useful time is time outside MPI.
#pragma once

#include "profile/profile.h"

typedef struct {
  const ks_node *region;                        // NULL for the run
  double seconds;                               // on the rank where it is longest
  double parallel, load_balance, communication; // the first is the product of the other two
  double threads, gpu;                          // NAN where there are none
} ks_efficiency;

typedef KS_ARRAY(ks_efficiency) ks_efficiencies;

// The run, then its main regions. None if the profile has no MPI calls, threads or GPU work.
ks_efficiencies ks_efficiencies_of(const ks_profile *profile);
