// Merging the part files that ranks leave when they cannot merge inside the job.
#pragma once

#include "catalog/options.h"
#include "profile/profile.h"

// Delivers the parts as the run's profile and removes them, unless another launcher is at it.
void ks_parts_deliver(const char *folder, const ks_options *options);
// For a rank's launcher, which cannot know whether it is the last. It delivers if all parts are
// there. If not, the first to ask waits `patience` seconds for that, then reports on the ranks so
// far.
void ks_parts_await(const char *folder, const ks_options *options, int world_size, double patience);
