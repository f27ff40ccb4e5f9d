// What the program has declared: inputs, which tell contexts apart, and outputs, which are tuned.
#pragma once
#include "base/alloc.h"
#include "base/kokkos_tuning.h"

// Lasts as long as the process.
typedef struct {
  const char *name;
  uint64_t hash; // of all but its id, which changes from run to run
  ks_tuning_info info;
  bool is_binned;                       // an input of too many values to tune each apart
  bool is_tile;                         // an output of Kokkos's own MDRange tuner
  KS_ARRAY(ks_tuning_value) candidates; // of an output; ascending, if they are ordered numbers
} ks_variable;

// These two run under ks_guarded.
const ks_variable *ks_variable_declare(const char *name, const ks_tuning_info *info,
                                       bool is_output);
const char *ks_variable_text(const ks_variable *variable, const ks_tuning_value *value);

static inline const ks_variable *ks_variable_of(const ks_tuning_variable *given) {
  return given->info ? given->info->tools_own : NULL;
}

static inline bool ks_variable_is_ordered(const ks_variable *variable) {
  return variable->info.category != KS_CATEGORICAL;
}

// Equal for values in one bin.
uint64_t ks_input_hash(const ks_variable *input, const ks_tuning_value *value);
double ks_variable_number(const ks_variable *variable, const ks_tuning_value *value);
// The place of the nearest candidate. *is_legal tells whether the value itself may be returned.
size_t ks_output_place(const ks_variable *output, const ks_tuning_value *value, bool *is_legal);
