// The profile as JSON, and where it is stored.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"
#include "profile/profile.h"

#define KS_PROFILE_FORMAT "kscope-profile"
enum { KS_PROFILE_VERSION = 1 };

void ks_profile_put_json(ks_buffer *out, const ks_profile *profile);

// Saves at *path, or under a numbered name beside it if the profile there is of the same run,
// of the same job array, or newer than this one's start; *path is then changed.
bool ks_profile_save(const ks_profile *profile, const char **path, ks_error *error);

const char *ks_default_output(const char *program, const char *run_id);
