// Reading thousands of profiles in seconds.
#pragma once

#include "analysis/study/digest.h"
#include "base/diagnostics.h"

// One digest for each path, in their order. The error is that of the first that cannot be read.
bool ks_read_digests(ks_digests *digests, const ks_strings *paths, bool full_names,
                     ks_error *error);
