// Turns the addresses in a profile's stacks into functions, files and lines. Ranks merge first, so
// this happens once for a job, and the profile then reads the same without the program.
#pragma once

#include "profile/profile.h"

bool ks_profile_has_addresses(const ks_profile *profile);
// Only the user's frames stay, and beneath the last of them the library function that it called.
// Does nothing to stacks that have been resolved.
void ks_profile_resolve(ks_profile *profile);
// The same for the stacks of one table, which is quick. The other tables that have stacks are
// emptied.
void ks_profile_resolve_only(ks_profile *profile, ks_table_id kept);
