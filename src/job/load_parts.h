// The profile that a folder of parts holds. It depends on nothing but the files there.
#pragma once

#include "profile/profile.h"

// A rank's own part counts before its node's interim save. A damaged file is left out with a line.
// `spent`, if given, gets the parts whose contents are all in the result.
ks_profile ks_parts_load(const char *folder, ks_strings *spent);
