#include "runtime/results.h"

#include "base/clock.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/units.h"
#include "job/environment.h"
#include "job/exchange.h"
#include "job/live.h"
#include "job/part_files.h"
#include "profile/snapshot.h"
#include "record/recorder.h"
#include "runtime/running_tools.h"
#include "runtime/session.h"
#include "sources/placement/placement.h"
#include "toolkit/deliver.h"

#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const ks_options *options;
static ks_profile profile;
static bool wants_merge, has_ended, is_concluded;
static double kernel_calls_merged;

static ks_mpi mpi;
static bool has_mpi;
static _Atomic enum { IGNORING_MPI, WAITING_FOR_MPI, JOINED_MPI } watch;

static ks_profile profile_so_far(void) {
  ks_running_tools_flush();
  ks_placement_flush();
  double peak = (double)ks_peak_resident_bytes(); // before the profile adds to it
  ks_profile own = ks_snapshot(ks_own_arena(), 0);
  own.run_id = options->run_id;
  ks_profile_set_rss(&own, peak);
  // Finalize has closed its own thread's frames, but cannot touch those of the others.
  KS_EACH (node, own.nodes)
    if (node->is.open && own.run.complete && !ks_kind_is(node->kind, KS_MAY_STAY_OPEN))
      ks_profile_warn(&own, ks_kinds[node->kind].if_unclosed, node->name, 1);
  return own;
}

static double kernel_calls(const ks_profile *own) {
  double calls = 0;
  KS_EACH (node, own->nodes) calls += ks_is_kernel(node->kind) ? node->is.calls : 0;
  return calls;
}

// Files of one process need no MPI, so they cover what came after MPI_Finalize too.
static void take_last_profile(void) {
  if (has_ended) return;
  has_ended = true;
  ks_profile own = profile_so_far();
  ks_print_own_reports(&own, options);
  if (!is_concluded) {
    profile = own;
    return;
  }
  double missed = kernel_calls(&own) - kernel_calls_merged;
  if (missed > 0 && ks_ranks_first(&own.ranks) == 0)
    ks_say("%.0f kernel%s ran on rank 0 after MPI_Finalize, where the merged report ends", missed,
           ks_plural(missed));
  ks_profile_free(&own);
}

// Under a launcher the parts are merged when the job ends. Without one, the user is told how.
static ks_outcome keep_part(bool in_mpi_finalize) {
  bool has_launcher = *options->live_prefix, is_first = ks_ranks_first(&profile.ranks) == 0;
  bool stands_alone = KS_GET(watch) == WAITING_FOR_MPI;
  const char *folder = ks_parts_folder_for(options, profile.program);
  ks_error error;
  if (stands_alone && !*options->output) {
    ks_print_reports(&profile, options);
    return KS_DELIVERED;
  }
  if (!ks_profile_save_part(&profile, folder, &error)) {
    ks_print_reports(&profile, options);
    ks_say("%s; this rank's part was not saved", error.text);
    return KS_DELIVERED;
  }
  if (!has_launcher && (is_first || stands_alone || !profile.run.complete))
    ks_print_reports(&profile, options);
  if (!has_launcher && (is_first || !profile.run.complete))
    ks_say("the ranks were saved apart; merge them with: kscope report %s", ks_path_shown(folder));
  return in_mpi_finalize ? KS_PART_SAVED_WITH_ALL_RANKS : KS_PART_SAVED;
}

// Under a launcher each rank announces itself by its arena. One that has none would be awaited in
// vain.
static bool has_absent_neighbours(void) {
  if (!*options->live_prefix || access(ks_live_marker_path(options->live_prefix), F_OK) != 0)
    return false;
  ks_strings arenas = ks_folder_list(ks_path_folder(options->live_prefix), "", ".arena");
  free(arenas.at);
  return arenas.count > 0 && (int)arenas.count < ks_job_ranks_on_node();
}

// In a very short job a neighbour may still be starting, and would then wait for this rank in vain.
static bool neighbours_arrive(void) {
  const uint64_t nanoseconds_to_start = 1000000000;
  while (has_absent_neighbours()) {
    if (ks_clock_nanoseconds() > ks_recorded()->origin.nanoseconds + nanoseconds_to_start)
      return false;
    usleep(10000);
  }
  return true;
}

static void conclude(bool in_mpi_finalize) {
  if (is_concluded) return;
  is_concluded = true;
  if (!wants_merge) return;
  ks_outcome outcome = KS_DELIVERED;
  bool passed_on =
      in_mpi_finalize && neighbours_arrive() && ks_exchange(&mpi, &profile, options->merge_timeout);
  if (!passed_on && ks_profile_is_partial(&profile))
    outcome = keep_part(in_mpi_finalize);
  else if (!passed_on && ks_deliver(&profile, options) == KS_NOT_SAVED &&
           profile.run.world_size == 1)
    outcome = KS_UNSAVED;
  ks_recorder_set_outcome(outcome);
}

static void conclude_with_all_ranks(void *unused) {
  if (!has_ended) {
    profile = profile_so_far();
    kernel_calls_merged = kernel_calls(&profile);
    profile.run.complete = true;
    if (ks_session_has_kokkos()) ks_profile_warn(&profile, KS_WARN_MPI_FINALIZED_FIRST, "", 1);
    // Whatever is live now may yet be freed.
    KS_EACH (space, profile.spaces) space->left_live.count = 0;
  }
  conclude(true);
}

static void conclude_alone(void *unused) {
  take_last_profile();
  conclude(false);
}

static void conclude_unless_mpi_will(void *unused) {
  take_last_profile();
  if (KS_GET(watch) != JOINED_MPI) conclude(false);
}

static void run_step(void (*step)(void *)) {
  if (!options || getpid() != ks_recorded()->pid) return;
  ks_guarded_in_turn(&lock, step, NULL);
}

static int in_mpi_finalize(ks_mpi_handle communicator, int key, void *value, void *state) {
  run_step(conclude_with_all_ranks);
  return 0;
}

static void join_mpi_if_running(bool may_search) {
  if (!has_mpi && may_search) has_mpi = ks_mpi_find(&mpi);
  int rank, size;
  if (!has_mpi || !ks_mpi_is_usable(&mpi) || mpi.Comm_rank(mpi.abi.world, &rank) != 0 ||
      mpi.Comm_size(mpi.abi.world, &size) != 0)
    return;
  ks_recorder_set_rank(rank, size);
  if (!ks_session_has_kokkos()) ks_job_claim_rank();
  ks_recorder_set_origin("mpi", mpi.version);
  KS_SET(watch, size > 1 && wants_merge && ks_mpi_on_finalize(&mpi, in_mpi_finalize)
                    ? JOINED_MPI
                    : IGNORING_MPI);
}

static void look_for_mpi(bool insist) {
  static size_t looks;
  if (KS_GET(watch) != WAITING_FOR_MPI || pthread_mutex_trylock(&lock) != 0) return;
  // A program may open its MPI late, as Python does, but searching for symbols is slow.
  looks++;
  if (KS_GET(watch) == WAITING_FOR_MPI && !is_concluded)
    join_mpi_if_running(insist || !(looks & (looks - 1)));
  pthread_mutex_unlock(&lock);
}

void ks_results_watch_mpi(void) { look_for_mpi(false); }

void ks_results_start(const ks_options *settled) {
  ks_job_place place =
      ks_job_is_helper_of_rank() ? (ks_job_place){0, 1} : ks_job_place_from_environment();
  ks_recorder_set_rank(place.rank, place.size);
  options = settled;
  wants_merge = ks_wants_merge(options);
  if (options->merge == KS_MERGE_BY_MPI) KS_SET(watch, WAITING_FOR_MPI);
  look_for_mpi(true);
}

void ks_results_at_finalize(void) {
  look_for_mpi(true);
  run_step(conclude_unless_mpi_will);
}

void ks_results_at_exit(void) {
  // exit may have been called from inside the merge, by MPI's own error handler.
  if (pthread_mutex_trylock(&lock) != 0) return;
  pthread_mutex_unlock(&lock);
  run_step(conclude_alone);
}
