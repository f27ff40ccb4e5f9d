// What the verbs that can fail a CI job share.
#pragma once
#include "profile/profile.h"

// Says so if a profile lacks the end of its run or some of its ranks, and so could pass for
// nothing.
bool ks_gate_accepts(const ks_profile *profile, const char *path);
