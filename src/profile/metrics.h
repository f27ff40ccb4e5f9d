// What follows from a profile's further columns.
#pragma once
#include "profile/profile.h"

// Works out the quotients. It follows every change to what they are made of.
void ks_profile_derive(ks_profile *profile);
// For each node, the value without what its children have.
double *ks_own_values(const ks_profile *profile, const ks_metric *metric);
// The hidden metric with the least, the most, or the sum of the squares, of another's single calls.
const char *ks_spread_metric(const char *metric, ks_merge_rule rule);
