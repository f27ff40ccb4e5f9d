// A reading of all meters is an array of running totals, called slots. A column is a weighted sum
// of what some slots gained between a frame's begin and its end.
#pragma once
#include "base/compiler.h"
#include "catalog/warnings.h"

enum { KS_MOST_SLOTS = 192 };

// The first of some new slots, or 0 if there is no room for them.
unsigned ks_slots_take(unsigned count);
unsigned ks_slot_count(void);

enum { KS_MOST_TERMS = 12 };

typedef struct {
  unsigned slot;
  double weight;
  // Of a counter, the slot of the time that it was enabled; the next has the time that it counted.
  unsigned enabled_slot;
} ks_term;

typedef struct {
  const char *name, *unit;
  size_t term_count;
  ks_term terms[KS_MOST_TERMS];
  bool is_level; // the highest reading at an end, and not a gain
} ks_meter_column;

// Scales up a counter that shared the hardware with others, and then sets *is_estimate. NAN if one
// of them has not counted at all.
double ks_column_value(const ks_meter_column *column, const double *gains, bool *is_estimate);
