// What kscope diff and kscope assert demand of any profile.
#pragma once

#include "profile/profile.h"

// Says on standard error, and returns, what the profile lacks; NULL if it is whole. Work that a run
// never did would look like a gain.
const char *ks_gate_flaw(const ks_profile *profile, const char *path);
