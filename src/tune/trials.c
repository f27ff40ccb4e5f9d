#include "tune/trials.h"

#include "base/library.h"
#include "gpu/gpu.h"
#include "toolkit/host.h"

#include <math.h>

enum { MOST_OPEN = 16 };

typedef struct {
  size_t id;
  ks_context *context;
  ks_candidate *candidate;
  ks_thread *thread;
  uint32_t depth, repairs;
  enum { ON_HOST, FENCED, ON_DEVICE } clock;
  uint64_t drained; // when earlier work had finished, and the trial began to cost time
  uint64_t start, device_busy, failed_launches;
  bool held_another;
} trial;

typedef struct ks_trials {
  size_t count, goal_count;
  trial open[MOST_OPEN];
  struct {
    size_t id;
    ks_tuning_goal goal;
  } goals[MOST_OPEN];
} ks_trials;

// Made at a thread's first goal or trial, and handed on with its record. Thread-local storage is
// too scarce in a library that is opened late.
static ks_trials *trials_of(ks_thread *thread) {
  if (!thread->trials) thread->trials = ks_recorder_take(sizeof *thread->trials);
  return thread->trials;
}

static ks_trials *own_trials_if_any(void) { return ks_this_thread ? ks_this_thread->trials : NULL; }

static trial take_out(ks_trials *own, size_t at) {
  trial taken = own->open[at];
  memmove(&own->open[at], &own->open[at + 1], (--own->count - at) * sizeof taken);
  return taken;
}

static void fail(ks_trials *own, size_t at, ks_verdict_taker *take) {
  trial failed = take_out(own, at);
  take(&(ks_verdict){.context = failed.context, .candidate = failed.candidate, .cost = INFINITY});
}

void ks_trials_abandon(const ks_context *context, ks_verdict_taker *take) {
  ks_trials *own = own_trials_if_any();
  if (!own) return;
  for (size_t at = own->count; at-- > 0;)
    if (!context || own->open[at].context == context) fail(own, at, take);
}

const ks_candidate *ks_trials_candidate(size_t id, const ks_context *context) {
  const ks_trials *own = own_trials_if_any();
  for (size_t at = 0; own && at < own->count; at++)
    if (own->open[at].id == id && own->open[at].context == context) return own->open[at].candidate;
  return NULL;
}

bool ks_trials_maximizes(size_t id) {
  const ks_trials *own = own_trials_if_any();
  for (size_t at = 0; own && at < own->goal_count; at++)
    if (own->goals[at].id == id) return own->goals[at].goal.direction == KS_MAXIMIZE;
  return false;
}

static bool take_goal(ks_trials *own, size_t id, ks_tuning_goal *goal) {
  for (size_t at = own->goal_count; at-- > 0;) {
    if (own->goals[at].id != id) continue;
    *goal = own->goals[at].goal;
    own->goals[at] = own->goals[--own->goal_count];
    return true;
  }
  return false;
}

void ks_trials_note_begin(size_t id, ks_verdict_taker *take) {
  ks_trials *own = own_trials_if_any();
  if (!own) return;
  for (size_t at = own->count; at-- > 0;)
    if (own->open[at].id == id) fail(own, at, take);
}

void ks_trials_note_goal(ks_thread *thread, size_t id, ks_tuning_goal goal) {
  ks_trials *own = trials_of(thread);
  if (!own) return;
  take_goal(own, id, &(ks_tuning_goal){0});
  size_t at = own->goal_count < MOST_OPEN ? own->goal_count++ : id % MOST_OPEN;
  own->goals[at].id = id;
  own->goals[at].goal = goal;
}

static bool has_asynchronous_backend(void) {
  return KS_GET(ks_recorded()->timing) > KS_TIMING_HOST;
}

// A fence would wait for the kernel that the caller is part of.
static bool is_in_host_kernel(const ks_thread *thread) {
  int (*in_parallel)(void) = ks_program_symbol("omp_in_parallel");
  for (const ks_timer *timer = thread->top; timer; timer = timer->parent)
    if (KS_GET(timer->on_host)) return true;
  return in_parallel && in_parallel();
}

void ks_trial_begin(ks_thread *thread, size_t id, ks_context *context, ks_candidate *candidate,
                    ks_verdict_taker *take) {
  ks_trials *own = trials_of(thread);
  if (!own) return;
  if (own->count == MOST_OPEN) fail(own, 0, take);
  for (size_t at = 0; at < own->count; at++) own->open[at].held_another |= own->open[at].id != id;
  trial added = {
      id, context, candidate, thread, thread->top->depth, thread->repairs, .clock = ON_HOST};
  if (has_asynchronous_backend() && !is_in_host_kernel(thread)) {
    added.clock = ks_is_kernel(thread->top->kind) && ks_gpu_is_running() ? ON_DEVICE : FENCED;
    ks_host_fence(0);
    added.drained = ks_clock_nanoseconds();
    ks_gpu_flush();
  }
  added.device_busy = KS_GET(ks_recorder_devices()->busy_nanoseconds);
  added.failed_launches = KS_GET(ks_recorder_devices()->failures);
  own->open[own->count++] = added;
  own->open[own->count - 1].start = ks_clock_nanoseconds();
}

// An exception leaves a frame open, or has had it repaired.
static bool has_failed(const trial *t) {
  return t->thread->repairs != t->repairs ||
         (t->thread->top->depth > t->depth && t->thread->top->kind != KS_REGION) ||
         KS_GET(ks_recorder_devices()->failures) != t->failed_launches;
}

static double goal_cost(ks_tuning_goal goal, const ks_tuning_variable *reached) {
  const ks_variable *variable = reached->id == goal.id ? ks_variable_of(reached) : NULL;
  double value = variable && variable->info.type != KS_TEXT
                     ? ks_variable_number(variable, &reached->value)
                     : NAN;
  return !isfinite(value) ? INFINITY : goal.direction == KS_MAXIMIZE ? -value : value;
}

static ks_verdict judge(const trial *t, uint64_t now) {
  ks_verdict verdict = {t->context, t->candidate, .seconds = (double)(now - t->start) * 1e-9,
                        .held_another = t->held_another};
  verdict.cost = verdict.seconds;
  if (t->clock == ON_DEVICE) {
    ks_gpu_flush();
    uint64_t busy = KS_GET(ks_recorder_devices()->busy_nanoseconds) - t->device_busy;
    verdict.cost = busy ? (double)busy * 1e-9 : INFINITY;
    verdict.seconds = (double)(ks_clock_nanoseconds() - t->drained) * 1e-9;
  }
  return verdict;
}

void ks_trials_note_end(size_t id, const ks_tuning_variable *reached, ks_verdict_taker *take) {
  ks_trials *own = own_trials_if_any();
  if (!own) return;
  ks_tuning_goal goal = {0};
  bool has_goal = take_goal(own, id, &goal);
  uint64_t now = 0;
  for (size_t at = own->count; at-- > 0;) {
    if (own->open[at].id != id) continue;
    trial ended = take_out(own, at);
    if (!now && ended.clock != ON_HOST) ks_host_fence(0);
    if (!now) now = ks_clock_nanoseconds();
    ks_verdict verdict = judge(&ended, now);
    verdict.has_goal = has_goal;
    verdict.maximizes = has_goal && goal.direction == KS_MAXIMIZE;
    if (has_goal) verdict.cost = goal_cost(goal, reached);
    if (has_failed(&ended)) verdict.cost = INFINITY;
    take(&verdict);
  }
}
