// Whom the ranks that are inside an MPI call are waiting for.
#pragma once

#include "profile/profile.h"

// Such as "rank 0 waits for rank 1, rank 1 for any rank". Empty if the node has no such call.
const char *ks_awaited_peers(const ks_profile *profile, uint32_t node);
