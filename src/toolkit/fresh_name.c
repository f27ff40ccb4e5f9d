#include "toolkit/fresh_name.h"

#include "base/intern.h"
#include "base/path.h"

#include <sys/stat.h>

const char *ks_fresh_name(const char *program, const char *run_id, int rank, const char *ending) {
  // The texts may come from a profile, and must not lead out of the working directory.
  const char *stem = ks_format("kscope-%.100s%s%.64s", ks_path_name(program), *program ? "-" : "",
                               ks_path_name(run_id));
  if (rank >= 0) ending = ks_format("%d.%s", rank, ending);
  const char *name = ks_format("%s.%s", stem, ending);
  struct stat taken;
  for (int number = 2; lstat(name, &taken) == 0; number++)
    name = ks_format("%s-%d.%s", stem, number, ending);
  return ks_path_absolute(name);
}

const char *ks_fresh_name_for(const ks_profile *profile, const char *ending) {
  return ks_fresh_name(profile->program, profile->run_id,
                       ks_profile_is_partial(profile) ? ks_ranks_first(&profile->ranks) : -1,
                       ending);
}
