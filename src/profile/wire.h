// A profile as bytes, for another rank of the same build. Never stored.
#pragma once

#include "base/buffer.h"
#include "profile/profile.h"

void ks_profile_pack(ks_buffer *out, const ks_profile *profile);
// The result has no index: it is fit to be merged into another profile, then freed.
bool ks_profile_unpack(ks_profile *profile, const char *bytes, size_t size);
