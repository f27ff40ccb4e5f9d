#include "cli/gate.h"

#include "base/diagnostics.h"
#include "base/intern.h"

const char *ks_gate_flaw(const ks_profile *profile, const char *path) {
  const char *flaw = NULL;
  if (!profile->run.complete)
    ks_say("%s", flaw = ks_format("%s is of a run that ended early", path));
  if (ks_profile_is_partial(profile))
    ks_say("%s", flaw = ks_format("%s has only %d of %d ranks", path, profile->ranks.count,
                                  profile->run.world_size));
  return flaw;
}
