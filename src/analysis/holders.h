// Who holds memory, in the order that reports list them.
#pragma once

#include "profile/profile.h"

// A copy, the largest first. With `by_label`, holders of one label under several nodes become one.
ks_holders ks_holders_sorted(const ks_holders *holders, bool by_label);
// Kokkos frees its own buffers after the tool has finished, so they are not the program's leaks.
bool ks_is_kokkos_buffer(const char *label);
