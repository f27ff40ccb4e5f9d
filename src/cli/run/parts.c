#include "cli/run/parts.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/path.h"
#include "job/part_files.h"
#include "profile/load.h"
#include "profile/merge.h"
#include "toolkit/deliver.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char *waiter_path(const char *folder) { return ks_format("%s/.waiter", folder); }

// Leaves the files in place, and adds those that it could use to `used`.
static ks_profile merged_parts(const char *folder, ks_strings *used) {
  ks_profile merged = ks_profile_empty();
  ks_strings paths = ks_parts_in(folder);
  KS_EACH (path, paths) {
    ks_profile part;
    ks_error error;
    if (ks_profile_load(&part, *path, &error) && ks_profile_merge(&merged, &part, &error))
      KS_APPEND(*used, *path);
    else
      ks_say("left out %s: %s", ks_path_shown(*path), error.text);
    ks_profile_free(&part);
  }
  free(paths.at);
  return merged;
}

static void remove_parts(const char *folder, const ks_strings *used) {
  KS_EACH (path, *used) unlink(*path);
  unlink(waiter_path(folder));
  rmdir(folder);
}

void ks_parts_deliver(const char *folder, const ks_options *options) {
  // Only one rename can succeed, even across nodes.
  const char *claimed = ks_format("%s-merging-%ld", folder, (long)getpid());
  if (rename(folder, claimed) != 0) return;
  ks_strings used = {0};
  ks_profile merged = merged_parts(claimed, &used);
  if (!used.count || ks_deliver(&merged, options) == KS_SAVED) remove_parts(claimed, &used);
  if (rename(claimed, folder) == 0) ks_say("parts remain in %s", ks_path_shown(folder));
  ks_profile_free(&merged);
  free(used.at);
}

static bool is_first_to_wait(const char *folder) {
  int claim = open(waiter_path(folder), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  return claim >= 0 && close(claim) == 0;
}

void ks_parts_await(const char *folder, const ks_options *options, int world_size,
                    double patience) {
  if (ks_parts_rank_count(folder) >= world_size) {
    ks_parts_deliver(folder, options);
    return;
  }
  if (!is_first_to_wait(folder)) return;
  double deadline = ks_clock_seconds() + patience;
  while (ks_is_folder(folder) && ks_clock_seconds() < deadline) usleep(20000);

  ks_strings used = {0};
  ks_profile merged = merged_parts(folder, &used);
  if (used.count) {
    ks_deliver(&merged, options);
    ks_say("ranks that end later are added to %s, which kscope report reads",
           ks_path_shown(folder));
  }
  ks_profile_free(&merged);
  free(used.at);
}
