// Who holds memory, in the order that reports list them.
#pragma once

#include "profile/profile.h"

// Both return a copy, the largest first.
ks_holders ks_holders_sorted(const ks_holders *holders);
// Holders of one label become one, under the innermost node that has them all beneath it.
ks_holders ks_holders_by_label(const ks_holders *holders, const ks_profile *profile);
// The program's own, by label. *bytes is their sum, with what the profile does not list.
ks_holders ks_holders_left_live(const ks_space *space, const ks_profile *profile, double *bytes);

// Kokkos frees its own buffers after the tool has finished, so they are not the program's leaks.
bool ks_is_kokkos_buffer(const char *label);
