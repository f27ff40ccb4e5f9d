// Loading the profiles that a user names.
#pragma once

#include "base/diagnostics.h"
#include "profile/profile.h"

// Adds a file, or all the parts in a folder, to a list of files.
bool ks_inputs_expand(ks_strings *files, const char *path, ks_error *error);
// Merges files as the ranks of one job. Ranks of different runs that clash are renumbered.
bool ks_inputs_merge(ks_profile *merged, const ks_strings *files, ks_error *error);
// False if writing the output would destroy one of them.
bool ks_inputs_are_spared(const ks_strings *files, const char *output, ks_error *error);
// One profile, or one folder of parts.
bool ks_inputs_load(ks_profile *profile, const char *path, ks_error *error);
