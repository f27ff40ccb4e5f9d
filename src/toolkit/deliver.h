// Hands a finished profile to the user, alike from the library and from the launcher.
#pragma once

#include "catalog/options.h"
#include "profile/profile.h"

typedef enum { KS_NOT_SAVED, KS_SAVED_ELSEWHERE, KS_SAVED } ks_delivery;

// Resolves its stacks, saves the profile if an output is named, and prints the report of each
// chosen tool. If the output cannot be written, the working and the temporary folder are tried.
ks_delivery ks_deliver(ks_profile *profile, const ks_options *options);
void ks_print_reports(ks_profile *profile, const ks_options *options);
// For one process's profile, before any merge.
void ks_print_own_reports(const ks_profile *profile, const ks_options *options);
// Whether anything would be done with a merged profile.
bool ks_wants_merge(const ks_options *options);
// The folder for this run's part files.
const char *ks_parts_folder_for(const ks_options *options, const char *program);
