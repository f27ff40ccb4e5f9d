// The tool stacks. A thread of its own wakes often, and does all that the
// program's threads need not do themselves.
#include "sources/stacks/stacks.h"

#include "base/ticker.h"
#include "sources/stacks/call_sites.h"
#include "sources/stacks/crash.h"
#include "sources/stacks/lateness.h"
#include "sources/stacks/off_cpu.h"
#include "sources/stacks/pace.h"
#include "sources/stacks/task.h"
#include "sources/stacks/traces.h"
#include "sources/stacks/windows.h"
#include "toolkit/tool.h"

#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PERIOD 0.01
#define LONGEST_PERIOD 0.04
enum { TICKS_IN_RUN = 25 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_ticker watcher;
static ks_ranks_cell *account;
static bool is_watching;
static _Atomic(ks_sample_taker *) other_taker;

void ks_stacks_share_samples(ks_sample_taker *take) { other_taker = take; }

static void note_last_stack(const ks_stack_sample *sample, const char *state) {
  ks_last_stack *last = ks_recorder_last_stack();
  if (sample->ticks <= KS_GET(last->ticks) || ks_crash_record()) return;
  KS_SET(last->ticks, sample->ticks);
  KS_SET(last->state, state);
  KS_SET(last->stack, sample->stack);
}

static void record(const ks_stack_sample *sample) {
  const char *state = ks_recorder_text(sample->state);
  ks_samples_cell *cell =
      KS_CELL(samples, .node = sample->frame, .thread = ks_recorder_text(sample->thread),
              .state = state, .stack = sample->stack);
  if (!cell) return;
  KS_ADD(cell->seconds, sample->seconds);
  KS_ADD(cell->count, 1);
  if (strcmp(sample->thread, KS_MAIN_THREAD) != 0) return;
  if (other_taker) other_taker(sample);
  if (!sample->stack) return;
  note_last_stack(sample, state);
  ks_lateness_note(sample);
  if (sample->frame->part == KS_PART_HOST) ks_windows_note(sample);
}

// Samples are taken in before the modules are refreshed, in case one has been closed since.
static void catch_up(bool is_last) {
  ks_sampler_drain(record);
  ks_traces_refresh();
  ks_off_cpu_look(record, is_last);
  ks_lateness_update();
  ks_windows_update(is_last);
  KS_SET(account->cpu, ks_main_cpu_seconds());
  KS_SET(account->sampling, (double)ks_sampler_own_ticks());
  ks_pace_tell(account);
}

static void watch(void *unused) {
  if (!is_watching) return;
  ks_crash_record();
  catch_up(false);
  ks_sampler_tend();
}

// With descriptors of its own, this thread cannot take a number that the program counts on, nor
// lose one to a program that closes them all.
static void leave_programs_descriptors(void) {
  enum { CLOSE_RANGE = 436, UNSHARE_FIRST = 2 };
  static bool has_left;
  if (!has_left) syscall(CLOSE_RANGE, 0, ~0u, UNSHARE_FIRST);
  has_left = true;
}

static double seconds_since_origin(void) {
  return (double)(ks_clock_nanoseconds() - ks_recorded()->origin.nanoseconds) * 1e-9;
}

// Each tick may take the core from the program, so they thin out as the run goes on. All ranks tick
// at the same moments, since a pause of one is a pause of all that wait for it.
static double until_next_tick(void) {
  double period = PERIOD;
  while (period < LONGEST_PERIOD && 2 * period * TICKS_IN_RUN < seconds_since_origin()) period *= 2;
  return period - fmod(ks_clock_moment().date, period);
}

static void tick(void) {
  leave_programs_descriptors();
  if (ks_recorder_is_active()) ks_guarded_in_turn(&lock, watch, NULL);
  watcher.period = until_next_tick();
}

static bool start(const ks_options *options, ks_error *error) {
  if (!(account = KS_CELL(ranks, .rank = 0))) return KS_FAIL(error, "out of memory");
  ks_recorder_set_startup(fmax(ks_process_age() - seconds_since_origin(), 0));
  bool has_callers = ks_unwinder_open(error);
  if (!has_callers && ks_is_first_rank())
    ks_say("samples have no callers, and frames no call sites: %s", error->text);
  ks_traces_start();
  if (!ks_ticker_start(&watcher, tick, PERIOD, error)) return false;
  if (has_callers) ks_call_sites_start();
  if (options->catch_crashes) ks_crashes_catch();
  return true;
}

static void begin_watching(void *options) {
  ks_error error;
  ks_off_cpu_start();
  if (!ks_sampler_start(options, &error)) ks_recorder_warn(KS_WARN_NOT_SAMPLED, error.text);
  is_watching = true;
}

static void after_start(const ks_options *options) {
  if (ks_recorder_thread()) ks_guarded_in_turn(&lock, begin_watching, (void *)options);
}

// A wait for the GPU's last records is no part of the run.
static void catch_up_finally(void *unused) {
  double end = KS_GET(ks_recorded()->finalize_date);
  if (is_watching && (end == 0 || ks_clock_moment().date < end + PERIOD)) catch_up(true);
}

static void flush(void) {
  ks_call_sites_flush();
  ks_guarded_in_turn(&lock, catch_up_finally, NULL);
}

static void stop(void) {
  ks_ticker_stop(&watcher);
  ks_sampler_stop();
}

const ks_tool ks_tool_stacks = {
    .name = "stacks",
    .summary = "Samples every thread's call stack, for hot functions and lines, blocked time, call "
               "sites and the run over time.",
    .start = start,
    .after_start = after_start,
    .flush = flush,
    .stop = stop,
};
