#include "cli/run/parts.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "job/load_parts.h"
#include "job/part_files.h"
#include "profile/load.h"
#include "profile/merge.h"
#include "profile/resolve.h"
#include "profile/save.h"
#include "toolkit/deliver.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// Each mark is a folder among the parts, since mkdir is atomic on every shared file system.
typedef enum { REPORTING, REPORTED, UPDATING, MARK_COUNT } mark;

static const char *path_of(const char *folder, mark which) {
  static const char *const names[] = {"reporting", "reported", "updating"};
  return ks_format("%s/.%s", folder, names[which]);
}

static bool wins(const char *folder, mark which) {
  return mkdir(path_of(folder, which), 0777) == 0;
}
static bool has_mark(const char *folder, mark which) {
  return ks_is_folder(path_of(folder, which));
}

static double own_parts_in(const ks_profile *profile) {
  double count = profile->ranks.count;
  KS_EACH (warning, profile->warnings)
    if (ks_warning_is(warning, KS_WARN_INTERIM)) count -= warning->count;
  return count;
}

static bool covers_more(const ks_profile *a, const ks_profile *b) {
  return a->ranks.count >= b->ranks.count &&
         (a->ranks.count > b->ranks.count || own_parts_in(a) > own_parts_in(b));
}

const char *ks_output_saved_since(const ks_options *options, double date) {
  const char *path = options->output, *stem = ks_without_suffix(path, ".json");
  if (ks_file_is_stream(path)) return NULL;
  for (int number = 2; ks_file_date(path) > 0; path = ks_format("%s.%d.json", stem, number++))
    if (ks_file_date(path) >= date) return path;
  return NULL;
}

// Other ranks of this job may have ended already, but no rank runs twice.
static bool is_of_earlier_job(const char *folder, int rank, double launch_date) {
  const double stale_age = 60;
  ks_strings paths = ks_parts_in(folder);
  bool is_earlier = rank < 0 || (!paths.count && ks_file_date(folder) < launch_date - stale_age);
  KS_EACH (path, paths)
    is_earlier |= strtol(ks_path_name(*path) + strlen("rank"), NULL, 10) == rank;
  free(paths.at);
  return is_earlier;
}

void ks_parts_begin(const char *folder, int rank, double launch_date) {
  if (ks_is_folder(folder) && is_of_earlier_job(folder, rank, launch_date))
    rename(folder, ks_format("%s-before-%.0f.parts", ks_without_suffix(folder, ".parts"),
                             1e3 * launch_date));
}

// One run id may serve several jobs. A profile's pid is that of its first rank.
static bool is_same_job(const ks_profile *a, const ks_profile *b) {
  return a->run_id == b->run_id && a->run.world_size == b->run.world_size &&
         (ks_ranks_first(&a->ranks) != ks_ranks_first(&b->ranks) || a->run.pid == b->run.pid);
}

static bool update(ks_profile *merged, const ks_options *options) {
  const char *path = options->output;
  ks_error error;
  ks_profile_resolve(merged);
  bool is_saved = ks_profile_save(merged, &path, &error);
  if (!is_saved)
    ks_say("%s", error.text);
  else if (!options->quiet)
    ks_say("more ranks have ended, and %s now holds them", ks_path_shown(path));
  return is_saved;
}

// True if the saved profile then holds all that `merged` does.
static bool publish(ks_profile *merged, const ks_options *options, double launch_date,
                    bool is_reported, bool is_overdue) {
  ks_profile saved = ks_profile_empty();
  ks_error absent;
  const char *path = ks_output_saved_since(options, launch_date);
  bool has_saved = path && ks_profile_load(&saved, path, &absent) && is_same_job(&saved, merged);
  bool is_held = true;
  // Its parts are gone if the job seemed to be over.
  if (has_saved && ks_ranks_overlap(&saved.ranks, &merged->ranks) < 0)
    ks_profile_merge(merged, &saved, &absent);
  if (has_saved) merged->run.pid = saved.run.pid; // so that it replaces the file
  if (has_saved && !covers_more(merged, &saved)) {
    if (is_overdue) ks_print_reports(&saved, options);
  } else if (is_reported || (has_saved && !is_overdue)) {
    is_held = !ks_file_is_stream(options->output) && update(merged, options);
  } else {
    is_held = ks_deliver(merged, options) == KS_SAVED;
  }
  ks_profile_free(&saved);
  return is_held;
}

// `is_overdue` says that an earlier reporter was killed.
static void merge_folder(const char *folder, const ks_options *options, double launch_date,
                         bool is_last, bool is_overdue) {
  if (has_mark(folder, REPORTING))
    launch_date = fmin(launch_date, ks_file_date(path_of(folder, REPORTING)));
  ks_strings spent = {0};
  ks_profile merged = ks_parts_load(folder, &spent);
  bool is_held = !merged.ranks.count ||
                 publish(&merged, options, launch_date, has_mark(folder, REPORTED), is_overdue);
  if (is_held && (is_last || own_parts_in(&merged) >= merged.run.world_size)) {
    KS_EACH (path, spent) unlink(*path);
    ks_interims_remove(folder);
    for (mark which = MARK_COUNT; which-- > 0;) rmdir(path_of(folder, which));
    rmdir(folder);
  } else {
    wins(folder, REPORTED);
    ks_say(is_held ? "ranks that end later are added to %s, which kscope report reads"
                   : "parts remain in %s",
           ks_path_shown(folder));
  }
  ks_profile_free(&merged);
  free(spent.at);
}

// The pauses grow, since thousands of nodes may be looking at one folder.
static bool pauses_within(double start, double patience) {
  double waited = ks_clock_seconds() - start;
  if (waited < patience)
    usleep((useconds_t)(1e6 * fmin(0.01 + waited / 4, fmin(1, patience - waited))));
  return waited < patience;
}

static bool has_running_ranks(const char *folder) {
  ks_profile merged = ks_parts_load(folder, NULL);
  bool has_some = own_parts_in(&merged) < merged.ranks.count;
  ks_profile_free(&merged);
  return has_some;
}

// A rank that has announced itself by an interim save outlives a launcher that exits well, so the
// report is left to that rank's own launcher. True if that one has yet to come.
static bool leaves_report(const char *folder, ks_parts_wait wait) {
  for (int count; !wait.holds_exit && (count = ks_parts_rank_count(folder)) < wait.world_size &&
                  has_running_ranks(folder);) {
    rmdir(path_of(folder, REPORTING));
    if (ks_parts_rank_count(folder) == count || !wins(folder, REPORTING)) return true;
  }
  return false;
}

void ks_parts_conclude(const char *folder, const ks_options *options, double launch_date,
                       ks_parts_wait wait) {
  double start = ks_clock_seconds();
  while (ks_is_folder(folder) && !has_mark(folder, REPORTED)) {
    if (wins(folder, REPORTING)) {
      while (ks_parts_rank_count(folder) < wait.world_size && pauses_within(start, wait.patience))
        continue;
      if (leaves_report(folder, wait)) return;
      merge_folder(folder, options, launch_date, wait.has_all, false);
      break;
    }
    // The reporter looks again after its report, and so finds this rank's part.
    if (!wait.holds_exit || !pauses_within(start, fmax(options->merge_timeout, wait.patience)))
      return;
  }
  if ((wait.has_all || ks_parts_rank_count(folder) >= wait.world_size) &&
      has_mark(folder, REPORTED) && wins(folder, UPDATING))
    merge_folder(folder, options, launch_date, true, false);
}

void ks_parts_finish(const char *folder, const ks_options *options, double launch_date) {
  if (ks_is_folder(folder))
    merge_folder(folder, options, launch_date, true,
                 has_mark(folder, REPORTING) && !has_mark(folder, REPORTED));
}
