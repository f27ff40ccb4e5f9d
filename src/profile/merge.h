// Combining figures and profiles. The result does not depend on the order.
#pragma once

#include "base/diagnostics.h"
#include "profile/profile.h"

// Adds more calls of the same thing: from another thread, another caller or another rank.
void ks_figures_add(ks_figures *total, const ks_figures *more);

// Adds the ranks of `more`. Refuses, and changes nothing, if one of them is there already.
bool ks_profile_merge(ks_profile *total, const ks_profile *more, ks_error *error);
// Renumbers the ranks, to merge separate runs as if they were one job.
void ks_profile_shift_ranks(ks_profile *profile, int offset);
