#include "cli/gate.h"

#include "base/diagnostics.h"

bool ks_gate_accepts(const ks_profile *profile, const char *path) {
  if (!profile->run.complete) ks_say("%s is of a run that ended early", path);
  if (ks_profile_is_partial(profile))
    ks_say("%s has only %d of %d ranks", path, profile->ranks.count, profile->run.world_size);
  return profile->run.complete && !ks_profile_is_partial(profile);
}
