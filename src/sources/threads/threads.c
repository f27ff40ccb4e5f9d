// Times the program's thread calls, and each new thread beneath the frame that created it. After
// pthread_exit or a cancellation, the recorder ends a thread's frames as it retires the thread.
#include "record/frames.h"
#include "sources/threads/calls.h"
#include "symbols/symbols.h"
#include "toolkit/preload.h"
#include "toolkit/tool.h"

enum { REMEMBERED_ROUTINES = 1024 };

typedef struct {
  ks_start_routine *routine;
  const char *name;
} named_routine;

typedef struct {
  named_routine start;
  void *argument;
  const ks_timer *creator;
} thread_plan;

static bool shows_lines;
static _Thread_local int program_cancel_state;

// The recorder may open a file with its lock held, where a cancellation must not strike.
static ks_thread *enter(void) {
  int state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  ks_thread *thread = ks_preload_enter();
  if (thread)
    program_cancel_state = state;
  else
    pthread_setcancelstate(state, NULL);
  return thread;
}

static void leave(void) {
  ks_source_leave();
  pthread_setcancelstate(program_cancel_state, NULL);
}

static uint64_t begin_call(const char *name) {
  ks_thread *thread = enter();
  if (!thread) return 0;
  uint64_t id = ks_frame_begin(thread, KS_PTHREAD, name, 0);
  leave();
  return id;
}

static void end_call(uint64_t id) {
  ks_thread *thread = id ? enter() : NULL;
  if (!thread) return;
  ks_frame_end(thread, id);
  leave();
}

static void look_up_name(void *unnamed) {
  named_routine *start = unnamed;
  start->name = ks_place_text(ks_place_of_function((const void *)start->routine), shows_lines);
}

// No lock is held during a lookup, which may wait for the dynamic loader.
static named_routine name_routine(ks_start_routine *routine) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static named_routine remembered[REMEMBERED_ROUTINES];
  named_routine *place = &remembered[ks_hash_mix((uintptr_t)routine, 0) % REMEMBERED_ROUTINES];
  pthread_mutex_lock(&lock);
  named_routine start = *place;
  pthread_mutex_unlock(&lock);
  if (start.routine == routine) return start;

  start = (named_routine){routine, "start routine"};
  ks_guarded(look_up_name, &start);
  pthread_mutex_lock(&lock);
  *place = start;
  pthread_mutex_unlock(&lock);
  return start;
}

static void *run_thread(void *planned) {
  thread_plan plan = *(thread_plan *)planned;
  free(planned);
  uint64_t id = 0;
  ks_thread *thread = enter();
  if (thread) {
    id = ks_frame_begin_under(thread, plan.creator, KS_PTHREAD, plan.start.name);
    leave();
  }
  void *result = plan.start.routine(plan.argument);
  end_call(id);
  return result;
}

// The creator looks up the name: it may hold the loader's lock while it waits for the new thread.
static int create(ks_thread_creator *next, pthread_t *created, const pthread_attr_t *attributes,
                  ks_start_routine *routine, void *argument) {
  ks_thread *thread = enter();
  if (!thread) return next(created, attributes, routine, argument);
  thread_plan *plan = malloc(sizeof *plan);
  if (plan) *plan = (thread_plan){name_routine(routine), argument, thread->top};
  uint64_t id = ks_frame_begin(thread, KS_PTHREAD, "pthread_create", 0);
  leave();

  int failure = plan ? next(created, attributes, run_thread, plan)
                     : next(created, attributes, routine, argument);
  end_call(id);
  if (failure) free(plan);
  return failure;
}

static bool start(const ks_options *options, ks_error *error) {
  shows_lines = options->source_lines;
  return true;
}

static const ks_threads_calls calls = {ks_preload_begin, ks_preload_end, create, begin_call,
                                       end_call};

const ks_tool ks_tool_threads = {
    .name = "threads",
    .summary = "Times pthread_create, pthread_join, pthread_detach and each new thread's function.",
    .source = &(const ks_source){"libkscope_threads.so", "LD_PRELOAD", 0, &calls, sizeof calls},
    .start = start,
};
