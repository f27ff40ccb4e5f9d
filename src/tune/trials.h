// A trial lasts from a request to the end of its context, on one thread. Kokkos leaves contexts
// unended, ends others twice and reuses their ids, so only those with a trial are followed.
#pragma once
#include "record/recorder.h"
#include "tune/contexts.h"

// Told of each trial once, with no lock held. `cost` is infinite if it failed.
typedef struct {
  ks_context *context;
  ks_candidate *candidate;
  double cost, seconds;
  bool has_goal, maximizes;
  bool held_another; // a search went on inside it, which makes its cost meaningless
} ks_verdict;

typedef void ks_verdict_taker(const ks_verdict *verdict);

// What this thread is trying for a context under an id that is still open, or NULL.
const ks_candidate *ks_trials_candidate(size_t id, const ks_context *context);
bool ks_trials_maximizes(size_t id);
// An earlier trial of this context, or with NULL of any, that is still open has failed.
void ks_trials_abandon(const ks_context *context, ks_verdict_taker *take);
void ks_trial_begin(ks_thread *thread, size_t id, ks_context *context, ks_candidate *candidate,
                    ks_verdict_taker *take);
void ks_trials_note_begin(size_t id, ks_verdict_taker *take);
void ks_trials_note_goal(ks_thread *thread, size_t id, ks_tuning_goal goal);
void ks_trials_note_end(size_t id, const ks_tuning_variable *reached, ks_verdict_taker *take);
