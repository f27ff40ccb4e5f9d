// How long the calls of some nodes took, by the clock that ranks each: the GPU's or the host's.
#pragma once

#include "profile/profile.h"

typedef struct {
  double seconds, calls; // of one call, and how many took about that
} ks_duration_bin;

typedef KS_ARRAY(ks_duration_bin) ks_durations; // the shortest first

#define KS_NO_GROUP SIZE_MAX

// The durations of each of `count` groups, given every node's group. A node whose calls the profile
// does not tell apart counts as if they were alike.
ks_durations *ks_durations_by_group(const ks_profile *profile, const size_t *groups, size_t count);
void ks_durations_free(ks_durations *all, size_t count);

double ks_durations_calls(const ks_durations *durations);
// The mean of the calls between two shares of their number, counted from the shortest.
double ks_durations_mean(const ks_durations *durations, double from, double until);
// The median, to within the width of a bin.
double ks_typical_duration(const ks_durations *durations);
