// Reading a saved profile. This needs Jansson, so only the command links it.
#pragma once

#include "base/diagnostics.h"
#include "profile/profile.h"

// On failure the error names the file and the cause, and there is nothing to free.
bool ks_profile_load(ks_profile *profile, const char *path, ks_error *error);
