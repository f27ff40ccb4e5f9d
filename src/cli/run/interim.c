#include "cli/run/interim.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/machine.h"
#include "base/path.h"
#include "cli/run/parts.h"
#include "job/part_files.h"
#include "profile/save.h"

#include <math.h>
#include <unistd.h>

#define FIRST_INTERVAL 1.5
#define LONGEST_INTERVAL 240
// Saving takes a rank's core, so a node waits this many times as long as a save takes.
#define REST_FOR_WORK 200
#define FIRST_REST_FOR_RANK 0.25

static bool is_running_rank(const ks_live_arena *arena) {
  return ks_live_arena_outcome(arena) == KS_RECORDING && KS_GET(arena->view.header->world_size) > 1;
}

static const ks_live_arena *lowest_rank(const ks_live_arenas *arenas) {
  const ks_live_arena *lowest = NULL;
  KS_EACH (arena, *arenas)
    if (is_running_rank(arena) &&
        (!lowest || KS_GET(arena->view.header->rank) < KS_GET(lowest->view.header->rank)))
      lowest = arena;
  return lowest;
}

static const char *folder_of(const ks_live_arena *arena) {
  return ks_parts_folder(arena->options.output, arena->options.run_id);
}

// A failure is not told, since the end of the run tries again and tells then.
static void save(ks_interim *interim, const ks_live_arenas *arenas, const char *path) {
  ks_output file;
  ks_error untold;
  if (!ks_folder_make(ks_path_folder(path), &untold) || !ks_output_open(&file, path, &untold))
    return;
  KS_EACH (arena, *arenas) {
    if (!is_running_rank(arena)) continue;
    ks_profile profile = ks_live_arena_profile(arena, 0);
    ks_put(&file.pending, KS_INTERIM_SEPARATOR);
    ks_profile_put_json(&file.pending, &profile);
    ks_output_drain(&file);
    ks_profile_free(&profile);
  }
  if (ks_output_close(&file, &untold)) interim->path = path;
}

// A job on one node needs none: if that node's launchers are killed, its arenas stay.
void ks_interim_tick(ks_interim *interim, const ks_live *live) {
  double start = ks_clock_seconds();
  if (start < interim->due) return;
  ks_live_arenas arenas = ks_live_arenas_open(live->folder, "");
  const ks_live_arena *lowest = lowest_rank(&arenas);
  double first_rest = lowest ? FIRST_REST_FOR_RANK * (double)arenas.count -
                                   (ks_clock_moment().date - lowest->view.header->origin.date)
                             : 0;
  if (first_rest > 0) {
    interim->due = start + first_rest;
  } else if (lowest) {
    if (lowest->options.live_prefix == live->prefix &&
        (int)arenas.count < KS_GET(lowest->view.header->world_size))
      save(interim, &arenas, ks_interim_path(folder_of(lowest), ks_host_name()));
    interim->interval = fmin(fmax(2 * interim->interval, FIRST_INTERVAL), LONGEST_INTERVAL);
    double jitter = 1 + ks_hash_fraction(ks_hash_mix(ks_clock_nanoseconds(), 0)) / 4;
    interim->due =
        start + jitter * fmax(interim->interval,
                              fmin(REST_FOR_WORK * (ks_clock_seconds() - start), LONGEST_INTERVAL));
  }
  ks_live_arenas_close(&arenas);
}

// Each of the node's launchers gets the signal, and the first saves for all.
void ks_interim_save_now(ks_interim *interim, const ks_live *live) {
  const double recent = 0.5;
  ks_live_arenas arenas = ks_live_arenas_open(live->folder, "");
  const ks_live_arena *lowest = lowest_rank(&arenas);
  const char *path = lowest ? ks_interim_path(folder_of(lowest), ks_host_name()) : NULL;
  if (path && ks_file_date(path) < ks_clock_moment().date - recent) save(interim, &arenas, path);
  ks_live_arenas_close(&arenas);
}

// Rank 0 clears all, and each node its own in case that came later.
void ks_interim_withdraw(const ks_interim *interim, const ks_live_arena *arena) {
  const ks_arena_header *header = arena->view.header;
  bool is_first = KS_GET(header->rank) == 0;
  if (!is_first && !interim->path) return;
  if (!ks_file_is_stream(arena->options.output) &&
      !ks_output_saved_since(&arena->options, header->origin.date))
    return;
  if (is_first) ks_interims_remove(folder_of(arena));
  if (interim->path && unlink(interim->path) == 0) rmdir(ks_path_folder(interim->path));
  rmdir(folder_of(arena));
}
