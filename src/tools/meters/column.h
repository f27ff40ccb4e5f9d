// A reading of all meters is an array of running totals, called slots. A column is a weighted sum
// of what some slots gained between a frame's begin and its end.
#pragma once
#include "base/compiler.h"

typedef enum {
  KS_SLOT_TRIPS,
  KS_SLOT_WALL, // read together with the CPU time, so that their ratio holds for short frames
  KS_SLOT_CPU,
  KS_SLOT_USER,
  KS_SLOT_SYSTEM,
  KS_SLOT_MINOR_FAULTS,
  KS_SLOT_MAJOR_FAULTS,
  KS_SLOT_VOLUNTARY,
  KS_SLOT_INVOLUNTARY,
  KS_SLOT_PEAK_RSS,
  KS_SLOT_RSS,
  KS_SLOT_VIRTUAL,
  KS_SLOT_READ,
  KS_SLOT_WRITTEN,
  KS_SLOT_DISK_READ,
  KS_SLOT_DISK_WRITTEN,
  KS_SLOT_ENERGY,
  KS_FIRST_COUNTER_SLOT,
  KS_MOST_SLOTS = 192
} ks_slot_id;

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
