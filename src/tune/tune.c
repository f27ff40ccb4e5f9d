// The autotuner: answers Kokkos's requests, and feeds the trials back to their searches.
#include "base/intern.h"
#include "base/spelling.h"
#include "base/ticker.h"
#include "record/measures.h"
#include "toolkit/host.h"
#include "toolkit/output.h"
#include "tools/trace/tracer.h"
#include "tune/hazard.h"
#include "tune/memory.h"
#include "tune/trials.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { MOST_LOOKS_PUT_OFF = 5000, RANKS_PER_PERIOD = 16 };
#define SHARING_PERIOD 2.0

static _Atomic(const ks_options *) options; // once the tool has started
static ks_ticker sharer;

typedef struct {
  const char *name;
  ks_tuning_info *info;
  bool is_output;
} declaration;

static void declare_guarded(void *argument) {
  const declaration *given = argument;
  given->info->tools_own =
      (void *)ks_variable_declare(given->name ? given->name : "", given->info, given->is_output);
}

// Kokkos declares its own before the options are settled, so this must not start kscope.
static void declare(declaration given) {
  if (!given.info) return;
  given.info->tools_own = NULL;
  // In a forked child, the lock may belong to a thread that is gone.
  if (!KS_ACQUIRE(options) || ks_recorder_is_active()) ks_tuner_run(declare_guarded, &given);
}

static void declare_input_type(const char *name, size_t id, ks_tuning_info *info) {
  declare((declaration){name, info, false});
}
static void declare_output_type(const char *name, size_t id, ks_tuning_info *info) {
  declare((declaration){name, info, true});
}

static void record_course(ks_context *context, const ks_verdict *verdict, double value) {
  if (!context->costs)
    context->costs =
        ks_series_create(ks_format("%s cost", context->name), verdict->has_goal ? "" : "s");
  if (isfinite(value)) ks_series_record(context->costs, value);
  for (size_t i = 0; i < context->search.axis_count; i++) {
    ks_output_axis *axis = &context->axes[i];
    if (!axis->series)
      axis->series = ks_series_create(context->search.axis_count > 1
                                          ? ks_format("%s %s", context->name, axis->variable->name)
                                          : context->name,
                                      "");
    ks_series_record(
        axis->series,
        axis->variable->info.type == KS_TEXT
            ? verdict->candidate->index.at[i]
            : ks_variable_number(axis->variable, ks_context_value(context, verdict->candidate, i)));
  }
}

// An outer search keeps its point until those inside it have settled.
static void learn(void *argument) {
  const ks_verdict *verdict = argument;
  ks_context *context = verdict->context;
  if (context->search.stage == KS_SETTLED) return;
  if (isfinite(verdict->cost)) {
    context->has_goal = verdict->has_goal;
    context->maximizes = verdict->maximizes;
    if (verdict->has_goal) context->search.least_gain = 0;
  }
  bool is_put_off = verdict->held_another && isfinite(verdict->cost) &&
                    context->looks_put_off++ < MOST_LOOKS_PUT_OFF;
  if (!is_put_off) ks_search_tell(&context->search, verdict->candidate, verdict->cost);
  context->is_saved = false;
  ks_context_publish(context);
  if (context->state) {
    KS_ADD(context->state->trials, 1);
    KS_ADD(context->state->failures, isinf(verdict->cost) != 0);
    KS_ADD(context->state->seconds, verdict->seconds);
  }
  double value = verdict->maximizes ? -verdict->cost : verdict->cost;
  if (options->tune_counters || ks_tracer_is_on()) record_course(context, verdict, value);
  if (options->tune_verbose)
    ks_say("tune %s = %s: %s%s", context->name, ks_context_choice(context, verdict->candidate),
           isinf(value) ? "failed" : ks_format("%g", value),
           KS_GET(context->answer)
               ? ks_format("; settled on %s", ks_context_choice(context, KS_GET(context->answer)))
               : "");
}

static void take_verdict(const ks_verdict *verdict) {
  if (ks_recorder_is_active()) ks_tuner_run(learn, (void *)verdict);
}

typedef struct {
  uint64_t key;
  const ks_request *request;
  ks_context *context;
  ks_candidate *candidate; // to be tried; NULL if the context has its answer
  bool maximizes;
} question;

static void choose(void *argument) {
  question *asked = argument;
  ks_context *context = ks_context_find(asked->key);
  if (!context && (context = ks_context_add(asked->key, asked->request, options))) {
    context->signature += asked->maximizes; // or the cache would serve the worst value
    ks_tuner_recall(context);
    ks_context_publish(context);
  }
  if (!context) {
    ks_recorder_warn(KS_WARN_TUNING_CONTEXTS, "");
    return;
  }
  ks_context_serve(context, context->search.current, asked->request);
  asked->context = context;
  asked->candidate = context->search.stage == KS_SETTLED ? NULL : context->search.current;
}

static void count_request(const ks_context *context) {
  if (context && context->state)
    atomic_fetch_add_explicit(&context->state->requests, 1, memory_order_relaxed);
}

static KS_NOINLINE void answer_slowly(ks_thread *thread, size_t id, question asked) {
  const ks_candidate *on_trial = ks_trials_candidate(id, asked.context);
  if (on_trial) {
    ks_context_serve(asked.context, on_trial, asked.request);
    return;
  }
  int program_errno = errno;
  asked.maximizes = ks_trials_maximizes(id);
  if (asked.context) ks_trials_abandon(asked.context, take_verdict);
  ks_tuner_run(choose, &asked);
  count_request(asked.context);
  if (asked.candidate) ks_trial_begin(thread, id, asked.context, asked.candidate, take_verdict);
  errno = program_errno;
}

static ks_thread *recording_thread(void) {
  if (KS_LIKELY(ks_recorder_is_active() && ks_this_thread)) return ks_this_thread;
  ks_thread *thread = ks_source_enter();
  if (thread) ks_source_leave();
  return thread;
}

static void request_values(size_t id, size_t input_count, const ks_tuning_variable *inputs,
                           size_t output_count, ks_tuning_variable *outputs) {
  ks_request request = {input_count, outputs ? output_count : 0, inputs, outputs};
  ks_thread *thread = recording_thread();
  const ks_options *settled = KS_ACQUIRE(options);
  ks_stop_unless_safe(thread, &request, settled && settled->tune_tiles);
  uint64_t key = settled ? ks_request_key(&request) : 0;
  ks_context *context = key ? ks_context_find(key) : NULL;
  const ks_candidate *answer = context ? KS_ACQUIRE(context->answer) : NULL;
  if (KS_LIKELY(answer)) {
    ks_context_serve(context, answer, &request);
    if (thread) count_request(context);
  } else if (key && thread) {
    answer_slowly(thread, id, (question){key, &request, context, NULL, false});
  }
}

// A forked child must not store to the arena, where the trials are.
static void begin_context(size_t id) {
  if (ks_recorder_is_active()) ks_trials_note_begin(id, take_verdict);
}

static void declare_goal(size_t id, ks_tuning_goal goal) {
  ks_thread *thread = recording_thread();
  if (thread) ks_trials_note_goal(thread, id, goal);
}

static void end_context(size_t id, ks_tuning_variable goal) {
  int program_errno = errno;
  if (ks_recorder_is_active()) ks_trials_note_end(id, &goal, take_verdict);
  errno = program_errno;
}

static void share_guarded(void *unused) { ks_tuner_share(0); }
static void share_now_and_then(void) { ks_guarded(share_guarded, NULL); }

static bool start(const ks_options *settled, ks_error *error) {
  const ks_arena_header *header = ks_recorded();
  ks_tuner_open_cache(*settled->tune_cache
                          ? settled->tune_cache
                          : ks_format("%s/kscope-%.100s.tuning", settled->folder, header->program));
  KS_PUBLISH(options, settled);
  double period = SHARING_PERIOD * ceil((double)KS_GET(header->world_size) / RANKS_PER_PERIOD);
  if (!ks_ticker_start(&sharer, share_now_and_then, period, error)) ks_say("%s", error->text);
  return true;
}

static void take_last_verdict(const ks_verdict *verdict) { ks_tuner_run(learn, (void *)verdict); }

static void stop(void) {
  ks_trials_abandon(NULL, take_last_verdict);
  ks_ticker_stop(&sharer);
  ks_tuner_share(options->merge_timeout);
}

static void report(const ks_profile *profile, const ks_options *settled) {
  if (settled->quiet) return;
  if (!profile->tunings.count)
    ks_say(
        "nothing asked to be tuned. That takes a Kokkos built with Kokkos_ENABLE_TUNING=ON, "
        "libkscope_tune.so first in a list of libraries, and either the program's own requests, or "
        "--kokkos-tune-internals and a TeamPolicy with Kokkos::AUTO");
  else if (!ks_list_has(settled->tools, "profile"))
    ks_print_layout(STDERR_FILENO, ks_report_tuning, profile, settled);
}

static const ks_tuning_calls calls = {declare_input_type, declare_output_type, begin_context,
                                      declare_goal,       request_values,      end_context};

const ks_tool ks_tool_tune = {
    .name = "tune",
    .summary = "Answers Kokkos's tuning requests, and remembers the best values: see "
               "--tune-strategy and --tune-cache.",
    .needs_times = true,
    .source =
        &(const ks_source){"libkscope_tune.so", "KOKKOS_TOOLS_LIBS", ';', &calls, sizeof calls},
    .start = start,
    .stop = stop,
    .report = report,
};
