// Merging the part files that ranks leave when they cannot merge inside the job.
#pragma once

#include "catalog/options.h"
#include "profile/profile.h"

// Merges what can be merged, and leaves the files in place. Adds those that it used to `used`.
ks_profile ks_parts_merged(const char *folder, ks_strings *used);
void ks_parts_remove(const char *folder, const ks_strings *used);

// Delivers the parts as the run's profile and removes them, unless another launcher is at it.
void ks_parts_deliver(const char *folder, const ks_options *options);
// For a rank's launcher, which cannot know whether it is the last. It delivers if all parts are
// there. If not, the first to ask waits `patience` seconds for that, then reports on the ranks so
// far.
void ks_parts_await(const char *folder, const ks_options *options, int world_size, double patience);
