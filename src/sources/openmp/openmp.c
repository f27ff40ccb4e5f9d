// Turns OMPT's events into frames.
#include "record/measures.h"
#include "sources/openmp/places.h"
#include "sources/openmp/runtime.h"
#include "sources/openmp/team.h"
#include "toolkit/tool.h"

// The runtime subscribes before the options are settled, so it reports every level.
static int level = -1; // until the tool has started
static ks_series *counters[KS_OMP_COUNTER_COUNT];

// The thread's stack if events of this level are recorded, and then ks_source_leave must follow.
static ks_omp_stack *enter(int needed_level) {
  if (ks_recorder_is_active() && level < needed_level) return NULL;
  ks_thread *thread = ks_source_enter();
  ks_omp_stack *stack = thread && level >= needed_level ? ks_omp_stack_of(thread) : NULL;
  if (thread && !stack) ks_source_leave();
  return stack;
}

// A runtime may move the word of an implicit task, so all of those go by NULL.
static const ks_omp_task *explicit_only(const ks_omp_task *task) {
  return task && *task ? task : NULL;
}

static void *begin_parallel(unsigned most_threads, bool program_invokes, const void *address) {
  ks_omp_stack *stack = enter(KS_OPENMP_SIMPLE);
  if (!stack) return NULL;
  ks_omp_entry *team = ks_omp_push(stack, KS_OMP_PARALLEL, address);
  if (team) {
    team->program_invokes = program_invokes;
    if (level == KS_OPENMP_DETAILS) ks_omp_team_expect(team, most_threads);
    ks_omp_open_frame(stack, team);
  }
  stack->lost += !team;
  ks_source_leave();
  return team;
}

// It has an entry at every level, to keep a worker's frames beneath the region.
static void begin_implicit_task(void *given_team, unsigned thread_number) {
  const ks_omp_entry *team = thread_number > 0 ? given_team : NULL;
  bool is_primary = thread_number == 0 && ks_omp_own_stack;
  if (!team && !is_primary) return;
  ks_omp_stack *stack = enter(KS_OPENMP_SIMPLE);
  if (!stack) return;
  ks_omp_entry *task = ks_omp_push(stack, KS_OMP_IMPLICIT_TASK, team ? team->site->address : NULL);
  if (task && team) ks_omp_team_join(team, stack, thread_number);
  if (task && level == KS_OPENMP_DETAILS) ks_omp_open_frame(stack, task);
  stack->lost += !task;
  ks_source_leave();
}

// For a construct that ends unreported, as a cancelled loop does.
static void end_open_worksharing(void) {
  const ks_omp_stack *own = ks_omp_own_stack;
  if (!own || own->top->family != KS_OMP_WORKSHARING) return;
  ks_omp_stack *stack = enter(KS_OPENMP_DEFAULT);
  if (!stack) return;
  if (stack->top->family == KS_OMP_WORKSHARING) ks_omp_pop(stack, stack->top);
  ks_source_leave();
}

static void begin(ks_omp_construct construct, const ks_omp_task *task, const void *address) {
  const ks_omp_traits *traits = &ks_omp_constructs[construct];
  // OpenMP allows neither inside worksharing.
  if (traits->family == KS_OMP_WORKSHARING || traits->family == KS_OMP_BARRIERS)
    end_open_worksharing();
  ks_omp_stack *stack = enter(traits->level);
  if (!stack) return;
  ks_omp_entry *entry = ks_omp_push(stack, construct, address);
  if (entry) {
    entry->task = explicit_only(task);
    ks_omp_open_frame(stack, entry);
    // GCC's code, which calls its regions' bodies itself, never says where a single ends.
    if (construct == KS_OMP_SINGLE_EXECUTOR && entry->program_invokes) ks_omp_pop(stack, entry);
  }
  ks_source_leave();
}

static void end(ks_omp_construct construct, const ks_omp_task *task) {
  ks_omp_family family = ks_omp_constructs[construct].family;
  bool is_of_team = family == KS_OMP_TEAMS || family == KS_OMP_MEMBERS;
  if (!ks_omp_own_stack) return; // an end must not start kscope
  ks_omp_stack *stack = enter(is_of_team ? KS_OPENMP_SIMPLE : ks_omp_constructs[construct].level);
  if (!stack) return;
  ks_omp_entry *entry = stack->lost ? NULL : ks_omp_find(stack, family, explicit_only(task));
  if (stack->lost) stack->lost -= is_of_team;
  if (entry && family == KS_OMP_MEMBERS) ks_omp_team_stop_clocks(entry->below);
  if (entry) ks_omp_pop(stack, entry);
  ks_source_leave();
}

static void create_task(ks_omp_task *task, const void *address) {
  ks_omp_stack *stack = enter(KS_OPENMP_DETAILS);
  if (!stack) return;
  const ks_omp_site *site = ks_omp_site_at(stack, KS_OMP_EXPLICIT_TASK, address);
  *task = site ? site->address : NULL;
  ks_source_leave();
}

// Tasks run on the stack of the one that they interrupt. An untied task gives that stack back
// between its parts, and may go on in another thread.
static void switch_task(const ks_omp_task *from, const ks_omp_task *to) {
  ks_omp_stack *stack = enter(KS_OPENMP_DETAILS);
  if (!stack) return;
  from = explicit_only(from);
  to = explicit_only(to);
  ks_omp_entry *running = from ? ks_omp_find(stack, KS_OMP_TASKS, from) : NULL, *top = stack->top;
  if (running && running->interrupted_task == to) {
    ks_omp_pop(stack, running);
  } else if (to) {
    // If the last part of an untied task overtakes the one before, its end goes to that one's
    // thread.
    if (top->family == KS_OMP_TASKS && top != running && top->interrupted_task == from)
      ks_omp_pop(stack, top);
    ks_omp_entry *entry = ks_omp_push(stack, KS_OMP_EXPLICIT_TASK, *to);
    if (entry) {
      entry->task = to;
      entry->interrupted_task = from;
      ks_omp_open_frame(stack, entry);
    }
  }
  ks_source_leave();
}

static void count(ks_omp_counter counter) {
  if (!enter(KS_OPENMP_DEFAULT)) return;
  ks_series_record(counters[counter], 1);
  ks_source_leave();
}

static const ks_omp_calls calls = {.runtime_starts = ks_omp_undo_libgomp_binding,
                                   .begin_parallel = begin_parallel,
                                   .begin_implicit_task = begin_implicit_task,
                                   .begin = begin,
                                   .end = end,
                                   .create_task = create_task,
                                   .switch_task = switch_task,
                                   .count = count};

static const ks_source source = {.library = "libkscope_openmp.so",
                                 .variable = "OMP_TOOL_LIBRARIES",
                                 .calls = &calls,
                                 .calls_size = sizeof calls};

static bool start(const ks_options *options, ks_error *error) {
  ks_omp_places_start(options->source_lines);
  counters[KS_OMP_FLUSHES] = ks_series_create("OpenMP Flush", "");
  counters[KS_OMP_CANCELS] = ks_series_create("OpenMP Cancel", "");
  level = options->openmp_level;
  return true;
}

static void stop(void) {
  if (!ks_source_is_attached(&source)) ks_omp_explain_silence();
}

const ks_tool ks_tool_openmp = {
    .name = "openmp",
    .summary = "Adds OpenMP's parallel regions, loops, tasks and barriers to the tree, through "
               "OMPT: see --openmp-level.",
    .source = &source,
    .check = ks_omp_runtime_check,
    .prepare = ks_omp_runtime_prepare,
    .start = start,
    .stop = stop,
};
