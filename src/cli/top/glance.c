#include "cli/top/glance.h"

#include "analysis/invert.h"
#include "cli/live.h"
#include "cli/process.h"
#include "profile/merge.h"

static void add_process(ks_glance *glance, const ks_live_arena *arena) {
  ks_profile own = ks_live_arena_profile(arena, 0);
  glance->has_ranks |= own.run.world_size > 1;
  int owner = own.run.world_size > 1 ? ks_ranks_first(&own.ranks) : KS_MAX(own.run.pid, 0);
  if (!glance->processes++) {
    ks_profile_free(&glance->profile);
    glance->profile = own;
  } else {
    // A script may run several programs at once, each of them rank 0.
    if (ks_ranks_overlap(&glance->profile.ranks, &own.ranks) >= 0)
      ks_profile_shift_ranks(&own, ks_ranks_last(&glance->profile.ranks) + 1);
    ks_error cannot_overlap;
    ks_profile_merge(&glance->profile, &own, &cannot_overlap);
    ks_profile_free(&own);
  }
  ks_stacks_add(&glance->stacks, &glance->profile, arena->view, owner);
}

// Arenas are mapped afresh each time, since they grow and new ranks arrive.
ks_glance ks_glance_at(const char *folder) {
  ks_glance glance = {.profile = ks_profile_empty()};
  ks_live_arenas arenas = ks_live_arenas_open(folder, "");
  KS_EACH (arena, arenas)
    if (ks_process_is_running(arena->view.header->pid)) add_process(&glance, arena);
  ks_live_arenas_close(&arenas);
  ks_stacks_sort(&glance.stacks);
  glance.flat = ks_flattened(&glance.profile);
  return glance;
}

void ks_glance_free(ks_glance *glance) {
  ks_profile_free(&glance->profile);
  ks_profile_free(&glance->flat);
  ks_stacks_free(&glance->stacks);
}
