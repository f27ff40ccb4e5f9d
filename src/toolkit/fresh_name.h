// Default names for the files of tools.
#pragma once

#include "profile/profile.h"

// The absolute path of kscope-PROGRAM-RUNID.RANK.ENDING, without a negative rank, and with a
// number after the run's id if that file exists.
const char *ks_fresh_name(const char *program, const char *run_id, int rank, const char *ending);
// With its first rank, if the profile lacks some of its job.
const char *ks_fresh_name_for(const ks_profile *profile, const char *ending);
