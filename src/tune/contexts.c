#include "tune/contexts.h"

#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "record/recorder.h"

#include <math.h>

enum { MOST_CONTEXTS = 1 << 12, SLOTS = 2 * MOST_CONTEXTS };
#define LEAST_GAIN_IN_TIME 0.01

// It never grows or shrinks, so that readers need no lock.
static struct {
  uint64_t key;
  _Atomic(ks_context *) context;
} slots[SLOTS];
static ks_contexts all;

static size_t axis_count_of(const ks_request *request) {
  return KS_MIN(request->output_count, KS_MOST_AXES);
}

// Inputs come in no fixed order, so their hashes are added.
uint64_t ks_request_key(const ks_request *request) {
  uint64_t key = 0;
  for (size_t i = 0; request->inputs && i < request->input_count; i++) {
    const ks_variable *input = ks_variable_of(&request->inputs[i]);
    if (input) key += ks_input_hash(input, &request->inputs[i].value);
  }
  for (size_t i = 0; i < axis_count_of(request); i++) {
    const ks_variable *output = ks_variable_of(&request->outputs[i]);
    if (!output) return 0;
    key = ks_hash_mix(key, output->hash);
  }
  return request->output_count ? key | 1 : 0;
}

static size_t slot_of(uint64_t key) {
  size_t slot = key / 2 % SLOTS;
  while (KS_ACQUIRE(slots[slot].context) && slots[slot].key != key) slot = (slot + 1) % SLOTS;
  return slot;
}

ks_context *ks_context_find(uint64_t key) {
  size_t slot = slot_of(key);
  ks_context *context = KS_ACQUIRE(slots[slot].context);
  return context && slots[slot].key == key ? context : NULL;
}

const ks_tuning_value *ks_context_value(const ks_context *context, const ks_candidate *candidate,
                                        size_t axis) {
  size_t place = candidate->index.at[axis];
  const ks_output_axis *own = &context->axes[axis];
  return place == context->search.fallback->index.at[axis] ? &own->fallback
                                                           : &own->variable->candidates.at[place];
}

void ks_context_serve(const ks_context *context, const ks_candidate *candidate,
                      const ks_request *request) {
  for (size_t axis = 0; axis < axis_count_of(request); axis++)
    if (context->axes[axis].variable->candidates.count)
      request->outputs[axis].value = *ks_context_value(context, candidate, axis);
}

static int alphabetically(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *name_of(const ks_request *request) {
  ks_strings inputs = {0}, outputs = {0};
  for (size_t i = 0; request->inputs && i < request->input_count; i++) {
    const ks_variable *input = ks_variable_of(&request->inputs[i]);
    if (input)
      KS_APPEND(inputs, ks_format("%s:%s", input->name,
                                  ks_variable_text(input, &request->inputs[i].value)));
  }
  for (size_t i = 0; i < axis_count_of(request); i++)
    KS_APPEND(outputs, ks_variable_of(&request->outputs[i])->name);
  KS_SORT(inputs, alphabetically);
  const char *name =
      ks_printable(ks_format("[%s]:%s", ks_join(&inputs, ","), ks_join(&outputs, ",")));
  free(inputs.at);
  free(outputs.at);
  return name;
}

static ks_point_index add_axes(ks_context *context, const ks_request *request) {
  ks_point_index fallback = {0};
  for (size_t axis = 0; axis < axis_count_of(request); axis++) {
    const ks_variable *output = ks_variable_of(&request->outputs[axis]);
    const ks_tuning_value *given = &request->outputs[axis].value;
    bool is_legal;
    fallback.at[axis] = (uint16_t)ks_output_place(output, given, &is_legal);
    context->axes[axis] = (ks_output_axis){
        output, is_legal ? *given : output->candidates.at[fallback.at[axis]], NULL};
    context->search.axes[axis].size = (uint16_t)KS_MAX(output->candidates.count, 1);
    context->search.axes[axis].is_ordered = ks_variable_is_ordered(output);
    context->signature = ks_hash_mix(context->signature, output->hash);
  }
  return fallback;
}

ks_context *ks_context_add(uint64_t key, const ks_request *request, const ks_options *options) {
  static const ks_strategy *const strategies[] = {&ks_adaptive, &ks_annealing, &ks_exhaustive,
                                                  &ks_random};
  if (all.count == MOST_CONTEXTS) return NULL;
  ks_context *context = ks_zeroed(1, sizeof *context);
  uint64_t seed = options->given[KS_OPTION_seed] ? (uint64_t)options->seed : ks_clock_nanoseconds();
  context->name = name_of(request);
  context->search =
      (ks_search){.strategy = strategies[options->tune_strategy],
                  .axis_count = axis_count_of(request),
                  .window = (size_t)fmax(options->tune_window, 1),
                  .random_state = ks_hash_mix(ks_hash_mix(seed, (uint64_t)ks_own_rank()), key),
                  .least_gain = LEAST_GAIN_IN_TIME};
  ks_search_start(&context->search, add_axes(context, request));
  if ((context->state = ks_recorder_take(sizeof *context->state))) {
    context->state->context = ks_recorder_text(context->name);
    KS_RECORD_ITEM(tunings, context->state);
  }
  KS_APPEND(all, context);
  size_t slot = slot_of(key);
  slots[slot].key = key;
  KS_PUBLISH(slots[slot].context, context);
  return context;
}

const ks_contexts *ks_all_contexts(void) { return &all; }

const char *ks_context_choice(const ks_context *context, const ks_candidate *candidate) {
  ks_buffer text = {0};
  for (size_t axis = 0; axis < context->search.axis_count; axis++)
    ks_printf(
        &text, "%s%s", axis ? ", " : "",
        ks_variable_text(context->axes[axis].variable, ks_context_value(context, candidate, axis)));
  return ks_printable(ks_buffer_intern(&text));
}

// A goal that is maximised is searched for by its negative.
void ks_context_publish(ks_context *context) {
  const ks_search *search = &context->search;
  const ks_candidate *leader = ks_search_leader(search);
  bool is_settled = search->stage == KS_SETTLED;
  if (is_settled) KS_PUBLISH(context->answer, leader);
  ks_tuning_state *state = context->state;
  if (!state) return;
  double sign = context->maximizes ? -1 : 1;
  if (state->leader != leader)
    KS_PUBLISH(state->choice, ks_recorder_text(ks_context_choice(context, leader)));
  state->leader = leader;
  KS_SET(state->default_cost, sign * (is_settled ? search->default_cost : search->fallback->cost));
  KS_SET(state->tuned_cost, sign * (is_settled ? search->tuned_cost : leader->cost));
  KS_SET(state->has_goal, context->has_goal);
  KS_SET(state->is_settled, is_settled);
  KS_SET(state->keeps_default, leader == search->fallback);
}
