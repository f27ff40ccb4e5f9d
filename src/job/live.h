// The private, node-local folder that holds the arenas of a run. All launchers of one run on one
// node share it. Each has a marker file there, which it keeps locked while it lives and touches
// each second, and its program's arenas are named after that marker.
#pragma once

#include "catalog/options.h"
#include "profile/arena_view.h"
#include "profile/profile.h"

typedef struct {
  const char *folder, *prefix;
  int marker;
} ks_live;

bool ks_live_join(ks_live *live, const char *run_id, ks_error *error);
const char *ks_live_marker_path(const char *prefix);
void ks_live_beat(const ks_live *live);
// Removes this launcher's files, and the folder if they were the last.
void ks_live_leave(ks_live *live);
// Whether another launcher has taken over this one's arenas.
bool ks_live_was_taken_over(const ks_live *live);
// Keeps the run's other launchers waiting until the descriptor is closed.
int ks_live_lock(const char *folder);

// The folders of all this user's runs on this node.
ks_strings ks_live_folders(void);

typedef struct {
  const char *path;
  ks_arena_view view;
  ks_options options;
} ks_live_arena;

typedef KS_ARRAY(ks_live_arena) ks_live_arenas;

// Maps the arenas in a folder whose paths start with `prefix`.
ks_live_arenas ks_live_arenas_open(const char *folder, const char *prefix);
void ks_live_arenas_close(ks_live_arenas *arenas);
// Whether its program and its launcher are both gone; if so, when the launcher was last seen.
bool ks_live_arena_is_orphan(const ks_live_arena *arena, double *last_seen);
ks_profile ks_live_arena_profile(const ks_live_arena *arena, double end_date);
// Makes it an orphan that its launcher does not remove.
bool ks_live_arena_keep(const ks_live_arena *arena);
// Removes the arena, its launcher's marker, and the folder if they were the last.
void ks_live_arena_remove(const ks_live_arena *arena);

static inline ks_outcome ks_live_arena_outcome(const ks_live_arena *arena) {
  return KS_GET(arena->view.header->outcome);
}

static inline bool ks_live_arena_needs_saving(const ks_live_arena *arena) {
  return ks_live_arena_outcome(arena) == KS_RECORDING || ks_live_arena_outcome(arena) == KS_UNSAVED;
}
