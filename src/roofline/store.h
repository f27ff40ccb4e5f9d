// The user's cache of ceilings: one file for each CPU model and number of threads.
#pragma once

#include "roofline/ceilings.h"

typedef enum {
  KS_STORED_OR_MEASURED,
  KS_MEASURED,
  KS_STORED,
  KS_STORED_FOR_MOST_THREADS // whatever this process is bound to
} ks_ceilings_origin;

// What it measures it also stores.
bool ks_ceilings_get(ks_ceilings *ceilings, ks_ceilings_origin origin, ks_error *error);
