// A context is a set of outputs, under one set of inputs' values. Each has a search of its own.
#pragma once
#include "catalog/options.h"
#include "record/layout.h"
#include "tune/search.h"
#include "tune/variables.h"

typedef struct {
  size_t input_count, output_count;
  const ks_tuning_variable *inputs;
  ks_tuning_variable *outputs;
} ks_request;

typedef struct {
  const ks_variable *variable;
  ks_tuning_value fallback; // the program's default, or else the nearest legal value
  ks_series *series;
} ks_output_axis;

typedef struct {
  const char *name;   // its inputs and outputs, as the report and the cache have them
  uint64_t signature; // of its outputs' candidates
  ks_output_axis axes[KS_MOST_AXES];
  ks_search search;                     // under the tuner's lock
  _Atomic(const ks_candidate *) answer; // once it has settled
  bool has_goal, maximizes, is_saved;
  size_t looks_put_off;
  ks_tuning_state *state; // in the arena; NULL if that is full
  ks_series *costs;
} ks_context;

typedef KS_ARRAY(ks_context *) ks_contexts;

// Zero for a request that cannot be tuned.
uint64_t ks_request_key(const ks_request *request);
// Takes no lock.
ks_context *ks_context_find(uint64_t key);
void ks_context_serve(const ks_context *context, const ks_candidate *candidate,
                      const ks_request *request);

// The rest runs under ks_guarded and the tuner's lock. NULL at the limit of contexts.
ks_context *ks_context_add(uint64_t key, const ks_request *request, const ks_options *options);
const ks_contexts *ks_all_contexts(void);
const ks_tuning_value *ks_context_value(const ks_context *context, const ks_candidate *candidate,
                                        size_t axis);
const char *ks_context_choice(const ks_context *context, const ks_candidate *candidate);
// Brings `answer` and the arena up to date with the search.
void ks_context_publish(ks_context *context);
