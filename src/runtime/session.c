#include "runtime/session.h"

#include "base/intern.h"
#include "base/static_host.h"
#include "gpu/gpu.h"
#include "job/environment.h"
#include "record/frames.h"
#include "record/sections.h"
#include "runtime/origin.h"
#include "runtime/results.h"
#include "runtime/running_tools.h"
#include "runtime/settings.h"
#include "runtime/timing.h"
#include "sources/placement/placement.h"
#include "toolkit/host.h"
#include "toolkit/source.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

typedef enum { UNLOADED, LOADED, STARTING, RUNNING, OVER } stage;

// Recursive, since what is started under it may call back into the hooks.
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Atomic stage current;
static _Atomic bool has_kokkos;
static pid_t owner;
static ks_moment origin;
static ks_options options;
static ks_chain chain;

// The child shares the arena's file with its parent, so it must never store to it.
static void go_quiet_in_child(void) {
  ks_recorder_deactivate();
  KS_SET(current, OVER);
}

__attribute__((constructor)) static void decline_static_program(void) {
  if (!ks_was_opened_by_static_program()) return;
  KS_SET(current, OVER);
  if (ks_job_leads_node())
    ks_say("%s is linked statically, so a tool that it opens cannot run; link it dynamically, or "
           "link libkscope.a into it",
           program_invocation_short_name);
}

static void load(void) {
  if (KS_GET(current) != UNLOADED) return;
  int program_errno = errno;
  owner = getpid();
  pthread_atfork(NULL, NULL, go_quiet_in_child);
  ks_clock_choose();
  origin =
      !has_kokkos && ks_host_program_start().date ? ks_host_program_start() : ks_clock_moment();
  KS_SET(current, LOADED);
  errno = program_errno;
}

// Each module of a process may hold a Kokkos of its own, and all of them open this one library.
static void tell_of_another_kokkos(void) {
  static atomic_flag has_told = ATOMIC_FLAG_INIT;
  if (getpid() == owner && ks_job_leads_node() && !atomic_flag_test_and_set(&has_told))
    ks_say("Kokkos was initialized more than once in this process; the results end at the first "
           "Kokkos::finalize");
}

void ks_session_load(void) {
  int program_errno = errno;
  if (atomic_exchange(&has_kokkos, true))
    tell_of_another_kokkos();
  else
    ks_job_claim_rank();
  errno = program_errno;
  if (KS_GET(current) != UNLOADED) return;
  pthread_mutex_lock(&lock);
  load();
  pthread_mutex_unlock(&lock);
}

bool ks_session_has_kokkos(void) { return KS_GET(has_kokkos); }

static void on_first_sight(const ks_timer *timer) {
  ks_timing_note_device(timer->kind, KS_GET(timer->device));
  if (!ks_kind_is(timer->kind, KS_IS_FOREIGN))
    ks_results_watch_mpi(); // MPI itself may be making that call
  ks_placement_note(timer);
}

static bool open_recorder(void) {
  ks_recorder_setup setup = {.program = program_invocation_short_name,
                             .origin = origin,
                             .is_untied = options.untied,
                             .on_first_sight = on_first_sight};
  ks_error error;
  if (*options.live_prefix) {
    setup.path = ks_format("%s-%ld-%llx.arena", options.live_prefix, (long)owner,
                           (unsigned long long)origin.nanoseconds);
    if (ks_recorder_open(setup, &error)) return true;
    ks_say("%s; there will be no report after a crash", error.text);
    options.live_prefix = "";
    setup.path = NULL;
  }
  if (ks_recorder_open(setup, &error)) return true;
  ks_say("%s; nothing will be recorded", error.text);
  return false;
}

static void start(void *unused) {
  options = ks_settings_settle(&chain);
  if (!open_recorder()) return;
  for (size_t i = 0; i < KS_OPTION_COUNT; i++)
    if (options.given[i]) ks_recorder_set_option(ks_option_table[i].field, options.given[i]);
  ks_results_start(&options);
  ks_origin_record(&options);
  ks_running_tools_start(&chain, &options);
  ks_gpu_configure(&options);
  if (options.timing == KS_TIMING_AUTO && ks_running_tools_take_estimates())
    ks_gpu_allow_estimates();
  ks_timing_start(options.timing, ks_running_tools_need_times());
  bool keeps_tree = *options.output || ks_running_tools_need_tree();
  if (keeps_tree) ks_placement_start();
  ks_recorder_activate(keeps_tree);
  ks_running_tools_after_start(&options);
}

bool ks_session_start(void) {
  if (KS_GET(current) == OVER) return false;
  pthread_mutex_lock(&lock);
  load();
  if (KS_GET(current) == LOADED) {
    KS_SET(current, STARTING);
    ks_guarded(start, NULL);
    KS_SET(current, ks_recorder_is_active() ? RUNNING : OVER);
  }
  pthread_mutex_unlock(&lock);
  return ks_recorder_is_active();
}

static bool claim_the_end(void) {
  stage expected = RUNNING;
  return atomic_compare_exchange_strong(&current, &expected, OVER);
}

void ks_session_finalize(void) {
  int program_errno = errno;
  ks_own_work++;
  if (ks_session_start() && claim_the_end()) {
    ks_timing_finish();
    ks_thread *thread = ks_this_thread;
    if (thread) ks_frames_close_all(thread);
    ks_sections_stop_all(thread);
    ks_recorder_set_finalized();
    ks_recorder_deactivate();
    ks_running_tools_stop();
    ks_results_at_finalize();
  }
  ks_own_work--;
  errno = program_errno;
}

void ks_session_cancel(void) {
  stage expected = LOADED;
  atomic_compare_exchange_strong(&current, &expected, OVER);
}

// A destructor runs after the program's exit handlers, from which Kokkos may still be finalized.
__attribute__((destructor)) static void at_exit(void) {
  if (getpid() != owner) return;
  ks_own_work++;
  if (KS_GET(current) == LOADED) ks_session_start();
  // A program that a source has watched need not use Kokkos, and then this is its proper end.
  if (ks_any_source_is_attached() && !KS_GET(has_kokkos)) ks_session_finalize();
  if (claim_the_end()) {
    ks_recorder_deactivate();
    ks_running_tools_stop();
  }
  ks_results_at_exit();
  ks_own_work--;
}
