// What kscope diff and kscope assert demand of any profile.
#pragma once

#include "profile/profile.h"

// Why the run cannot pass, since work that it never did would look like a gain; or NULL. It is said
// too.
const char *ks_gate_flaw(const ks_profile *profile, const char *path);
