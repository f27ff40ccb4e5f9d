#include "cli/run/orphans.h"

#include "base/path.h"
#include "cli/run/rescue.h"

// Visits the orphans that hold results, and clears away the others.
static void visit_orphans(void (*visit)(const ks_live_arena *, double last_seen, void *),
                          void *context) {
  ks_strings folders = ks_live_folders();
  KS_EACH (folder, folders) {
    ks_live_arenas arenas = ks_live_arenas_open(*folder, "");
    KS_EACH (arena, arenas) {
      double last_seen;
      if (!ks_live_arena_is_orphan(arena, &last_seen)) continue;
      if (ks_live_arena_needs_saving(arena))
        visit(arena, last_seen, context);
      else
        ks_live_arena_remove(arena);
    }
    ks_live_arenas_close(&arenas);
  }
  free(folders.at);
}

static void recover(const ks_live_arena *arena, double last_seen, void *context) {
  ks_strings *paths = context;
  ks_live_arena here = *arena;
  if (!ks_is_folder(ks_path_folder(here.options.output))) // the job's scratch folder may be gone
    here.options.output = ks_path_absolute(ks_path_name(here.options.output));
  const char *path;
  if (!ks_rescue_arena(&here, last_seen, false, &path)) return;
  ks_live_arena_remove(arena);
  if (!paths->count || paths->at[paths->count - 1] != path) KS_APPEND(*paths, path);
}

ks_strings ks_recover_orphans(void) {
  ks_strings paths = {0};
  visit_orphans(recover, &paths);
  return paths;
}

static void count(const ks_live_arena *arena, double last_seen, void *total) { ++*(size_t *)total; }

size_t ks_count_orphans(void) {
  size_t total = 0;
  visit_orphans(count, &total);
  return total;
}
