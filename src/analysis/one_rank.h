// What a merged profile knows of one rank, as a profile that every layout can show.
#pragma once

#include "base/diagnostics.h"
#include "profile/profile.h"

// It has the rank's account, costliest nodes, host code and peers. For a rank that was folded into
// a group, the figures are the group's means.
bool ks_one_rank(ks_profile *excerpt, const ks_profile *profile, int rank, ks_error *error);
