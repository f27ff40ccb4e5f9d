#include "cli/top/status.h"

#include "analysis/invert.h"
#include "base/process.h"
#include "job/live.h"
#include "profile/merge.h"
#include "profile/resolve.h"

static void add_process(ks_status *status, const ks_live_arena *arena) {
  ks_profile own = ks_live_arena_profile(arena, 0);
  status->has_ranks |= own.run.world_size > 1;
  int owner = own.run.world_size > 1 ? ks_ranks_first(&own.ranks) : KS_MAX(own.run.pid, 0);
  if (!status->processes++) {
    ks_profile_free(&status->profile);
    status->profile = own;
  } else {
    // A script may run several programs at once, each of them rank 0.
    if (ks_ranks_overlap(&status->profile.ranks, &own.ranks) >= 0)
      ks_profile_shift_ranks(&own, ks_ranks_last(&status->profile.ranks) + 1);
    ks_error cannot_overlap;
    ks_profile_merge(&status->profile, &own, &cannot_overlap);
    ks_profile_free(&own);
  }
  ks_stacks_add(&status->stacks, &status->profile, arena->view, owner);
}

// Arenas are mapped afresh each time, since they grow and new ranks arrive.
ks_status ks_status_of(const char *folder) {
  ks_status status = {.profile = ks_profile_empty()};
  ks_live_arenas arenas = ks_live_arenas_open(folder, "");
  KS_EACH (arena, arenas)
    if (ks_process_is_running(arena->view.header->pid)) add_process(&status, arena);
  ks_live_arenas_close(&arenas);
  ks_stacks_sort(&status.stacks);
  ks_profile_resolve_only(&status.profile, KS_TABLE_last_stacks);
  status.flat = ks_flattened(&status.profile);
  return status;
}

void ks_status_free(ks_status *status) {
  ks_profile_free(&status->profile);
  ks_profile_free(&status->flat);
  ks_stacks_free(&status->stacks);
}
