// What check says at the end of a job.
#pragma once

#include "catalog/options.h"
#include "profile/profile.h"

void ks_check_sum_up(const ks_profile *profile, const ks_options *options);
