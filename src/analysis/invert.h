// Other trees made from the call tree. They hold nodes and the run's facts, and no memory ledger.
#pragma once

#include "profile/profile.h"

// A profile of the same run with no nodes yet.
ks_profile ks_profile_like(const ks_profile *profile);

// One root for each kind and name. Time inside a recursive call counts once.
ks_profile ks_flattened(const ks_profile *profile);

// Each node's self time at the top, with its callers beneath. Branches below `threshold` percent
// of the run are not followed, nor callers further than 64 levels away.
ks_profile ks_inverted(const ks_profile *profile, double threshold);
