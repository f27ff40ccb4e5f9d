#include "cli/run/rescue.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/units.h"
#include "cli/run/parts.h"
#include "job/part_files.h"
#include "profile/load.h"
#include "profile/resolve.h"
#include "profile/save.h"
#include "profile/snapshot.h"
#include "toolkit/deliver.h"
#include "toolkit/output.h"
#include "tools/trace/spool.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static int world_size_of(const ks_live_arena *arena) {
  return KS_GET(arena->view.header->world_size);
}

// Under a launcher the output is always named.
static const char *parts_folder_of(const ks_options *options) {
  return ks_parts_folder(options->output, options->run_id);
}

static bool save(const ks_profile *profile, const ks_options *options, const char **path) {
  ks_error error;
  *path = options->output;
  bool is_part = ks_profile_is_partial(profile);
  bool saved = is_part ? ks_profile_save_part(profile, *path = parts_folder_of(options), &error)
                       : ks_profile_save(profile, path, &error);
  if (!saved) ks_say("%s", error.text);
  return saved;
}

bool ks_rescue_arena(const ks_live_arena *arena, double end_date, bool is_last_word,
                     const char **path) {
  if (end_date > 0) ks_spools_rescue(arena->view, end_date); // its process is gone
  ks_profile profile = ks_live_arena_profile(arena, end_date);
  // While the program runs, SIGKILL may be a moment away, and kscope report can resolve them later.
  if (end_date > 0 && !ks_profile_is_partial(&profile)) ks_profile_resolve(&profile);
  bool saved = save(&profile, &arena->options, path);
  if (is_last_word && !profile.run.complete) ks_print_own_reports(&profile, &arena->options);
  ks_profile_free(&profile);
  return saved;
}

void ks_rescue_now(ks_rescuer *rescuer) {
  const ks_live *live = &rescuer->live;
  int lock = ks_live_lock(live->folder);
  ks_live_arenas arenas = ks_live_arenas_open(live->folder, live->prefix);
  const char *path;
  KS_EACH (arena, arenas)
    if (ks_live_arena_outcome(arena) == KS_RECORDING && world_size_of(arena) == 1)
      ks_rescue_arena(arena, 0, false, &path);
  ks_live_arenas_close(&arenas);
  ks_interim_save_now(&rescuer->interim, live);
  close(lock);
}

// When one rank fails, some MPI launchers kill the others with no warning, their kscope included.
static void take_over_ranks(const ks_live *live) {
  ks_live_arenas arenas = ks_live_arenas_open(live->folder, "");
  KS_EACH (arena, arenas) {
    if (strcmp(arena->options.live_prefix, live->prefix) == 0) continue;
    const char *path;
    double last_seen;
    if (!ks_live_arena_is_orphan(arena, &last_seen)) last_seen = 0;
    if (!ks_live_arena_needs_saving(arena) || ks_rescue_arena(arena, last_seen, true, &path))
      ks_live_arena_remove(arena);
  }
  ks_live_arenas_close(&arenas);
}

static const char *signal_name(int number) {
#define NAMED(signal) [signal] = #signal
  static const char *const names[] = {
      NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
      NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
      NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
      NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS)};
  return (size_t)number < KS_COUNT(names) && names[number] ? names[number]
                                                           : ks_format("signal %d", number);
}

static void keep_unsaved(const ks_live_arena *arena) {
  if (!ks_file_is_stream(arena->options.output) && ks_live_arena_keep(arena))
    ks_say("the run's data stays in %s on %s, where kscope report recovers it",
           ks_path_folder(arena->path), ks_host_name());
}

static void rescue(const ks_live_arena *arena, const ks_child_end *end) {
  ks_profile profile = ks_live_arena_profile(arena, end->date);
  if (end->signal) ks_profile_warn(&profile, KS_WARN_SIGNAL, signal_name(end->signal), 1);
  if (end->peak_rss > 0) ks_profile_set_rss(&profile, end->peak_rss);
  if (!profile.run.complete) ks_print_own_reports(&profile, &arena->options);
  const char *path;
  if (profile.run.world_size == 1) {
    if (ks_deliver(&profile, &arena->options) == KS_NOT_SAVED) keep_unsaved(arena);
  } else if (!save(&profile, &arena->options, &path)) {
    ks_print_reports(&profile, &arena->options);
    keep_unsaved(arena);
  }
  ks_profile_free(&profile);
}

// The profile was made inside MPI_Finalize, in the hope that Kokkos would be finalized next.
static void amend_if_unfinalized(const ks_live_arena *arena, const ks_child_end *end) {
  if (KS_GET(arena->view.header->finalize_date) > 0) return;
  if (end->signal) {
    ks_profile own = ks_live_arena_profile(arena, end->date);
    ks_profile_warn(&own, KS_WARN_SIGNAL, signal_name(end->signal), 1);
    ks_print_own_reports(&own, &arena->options);
    ks_profile_resolve(&own);
    own.run.world_size = 1; // the other ranks are not missing
    ks_say("rank %d died after MPI_Finalize, where the profile ends", ks_ranks_first(&own.ranks));
    ks_print_layout(STDERR_FILENO, ks_report_notices, &own, &arena->options);
    ks_profile_free(&own);
  }
  const char *path = ks_output_saved_since(&arena->options, arena->view.header->origin.date);
  ks_profile saved;
  ks_error error;
  if (!path || !ks_profile_load(&saved, path, &error)) return;
  if (saved.run_id == arena->options.run_id && saved.run.complete &&
      ks_profile_has_warning(&saved, KS_WARN_MPI_FINALIZED_FIRST)) {
    saved.run.complete = false;
    if (end->signal)
      ks_profile_add_warning(&saved, (ks_warning){ks_intern(ks_warnings[KS_WARN_SIGNAL].code),
                                                  ks_intern(signal_name(end->signal)), 1,
                                                  KS_GET(arena->view.header->rank)});
    if (!ks_profile_save(&saved, &path, &error)) ks_say("%s", error.text);
  }
  ks_profile_free(&saved);
}

// The profile was saved before the program shut down, which only its launcher sees.
static void add_shutdown(const ks_live_arena *arena, const ks_child_end *end) {
  const double least_seconds = 0.25, least_share = 0.02;
  const ks_arena_header *header = arena->view.header;
  double delivered = KS_GET(header->outcome_date), seconds = end->date - delivered;
  if (KS_GET(header->rank) != 0 || !ks_list_has(arena->options.tools, "stacks") ||
      header->pid != end->pid || seconds < least_seconds ||
      seconds < least_share * (delivered - header->origin.date))
    return;
  const char *path = arena->options.output;
  ks_profile saved;
  ks_error error;
  if (!arena->options.quiet)
    ks_say("after its profile ended, the program took another %s to shut down",
           ks_seconds(seconds).text);
  if (ks_file_is_stream(path) || !ks_profile_load(&saved, path, &error)) return;
  saved.run.shutdown = seconds;
  if (saved.run_id == arena->options.run_id && saved.run.pid == header->pid &&
      !ks_profile_save(&saved, &path, &error))
    ks_say("%s", error.text);
  ks_profile_free(&saved);
}

// If the whole job is being ended, the other nodes' parts are on their way. If not, their ranks run
// on until this launcher exits.
static ks_parts_wait wait_for(const ks_live_arena *rank, const ks_child_end *end) {
  const double if_job_ends = 3, if_rank_failed = 0.3, if_ranks_met = 1;
  ks_parts_wait wait = {world_size_of(rank), rank->options.merge_timeout, end->status != 0,
                        ks_live_arena_outcome(rank) == KS_PART_SAVED_WITH_ALL_RANKS};
  if (wait.has_all)
    wait.patience = KS_MIN(2 * wait.patience, if_ranks_met);
  else if (wait.holds_exit)
    wait.patience = KS_MIN(wait.patience, end->was_told_to_end ? if_job_ends : if_rank_failed);
  return wait;
}

bool ks_rescue_after_program(const ks_rescuer *rescuer, const ks_child_end *end) {
  const ks_live *live = &rescuer->live;
  int lock = ks_live_lock(live->folder);
  ks_live_arenas arenas = ks_live_arenas_open(live->folder, live->prefix);
  const ks_live_arena *rank = NULL; // that left a part
  KS_EACH (arena, arenas) {
    ks_spools_rescue(arena->view, end->date);
    if (ks_live_arena_outcome(arena) == KS_RECORDING) rescue(arena, end);
    if (ks_live_arena_outcome(arena) == KS_UNSAVED) keep_unsaved(arena);
    if (ks_live_arena_outcome(arena) == KS_DELIVERED && world_size_of(arena) > 1)
      amend_if_unfinalized(arena, end);
    if (ks_live_arena_outcome(arena) == KS_DELIVERED) add_shutdown(arena, end);
    if (ks_live_arena_outcome(arena) == KS_DELIVERED && world_size_of(arena) > 1)
      ks_interim_withdraw(&rescuer->interim, arena);
    if (ks_live_arena_outcome(arena) != KS_DELIVERED && world_size_of(arena) > 1) rank = arena;
  }
  // The lock makes ranks that fail together wait for the report, since their exit would end the
  // job.
  if (rank) {
    ks_parts_wait wait = wait_for(rank, end);
    if (wait.holds_exit && !wait.has_all) take_over_ranks(live);
    if (!wait.holds_exit) close(lock), lock = -1;
    ks_parts_conclude(parts_folder_of(&rank->options), &rank->options, rescuer->date, wait);
    if (wait.has_all) amend_if_unfinalized(rank, end);
  }
  bool recorded = arenas.count > 0 || ks_live_was_taken_over(live);
  KS_EACH (arena, arenas) ks_live_arena_remove(arena);
  ks_live_arenas_close(&arenas);
  close(lock);
  return recorded;
}

void ks_rescue_after_job(const ks_rescuer *rescuer, const ks_options *options) {
  int lock = ks_live_lock(rescuer->live.folder);
  take_over_ranks(&rescuer->live);
  ks_parts_finish(parts_folder_of(options), options, rescuer->date);
  close(lock);
}

void ks_rescue_if_aborting(const ks_rescuer *rescuer) {
  ks_live_arenas arenas = ks_live_arenas_open(rescuer->live.folder, rescuer->live.prefix);
  bool is_aborting = false;
  KS_EACH (arena, arenas) is_aborting |= KS_GET(arena->view.header->is_aborting);
  ks_live_arenas_close(&arenas);
  if (is_aborting)
    ks_rescue_after_program(rescuer, &(ks_child_end){.status = 1, .date = ks_clock_moment().date});
}
