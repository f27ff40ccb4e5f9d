// Hands a finished profile to the user, alike from the library and from the launcher.
#pragma once

#include "catalog/options.h"
#include "profile/profile.h"

// Resolves its stacks, saves the profile if an output is named, and prints the report of each
// chosen tool. False if it could not be saved.
bool ks_deliver(ks_profile *profile, const ks_options *options);
void ks_print_reports(ks_profile *profile, const ks_options *options);
// For one process's profile, before any merge.
void ks_print_own_reports(const ks_profile *profile, const ks_options *options);
// Whether anything would be done with a merged profile.
bool ks_wants_merge(const ks_options *options);
// The folder for this run's part files.
const char *ks_parts_folder_for(const ks_options *options, const char *program);
