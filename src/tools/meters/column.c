#include "tools/meters/column.h"

#include <math.h>

#define NEARLY_ALL 0.99

static unsigned slot_count = 1; // slot 0 stands for none

unsigned ks_slots_take(unsigned count) {
  if (slot_count + count > KS_MOST_SLOTS) return 0;
  slot_count += count;
  return slot_count - count;
}

unsigned ks_slot_count(void) { return slot_count; }

double ks_column_value(const ks_meter_column *column, const double *gains, bool *is_estimate) {
  double value = 0;
  for (const ks_term *term = column->terms; term < column->terms + column->term_count; term++) {
    double enabled = term->enabled_slot ? gains[term->enabled_slot] : 0;
    double counted = term->enabled_slot ? gains[term->enabled_slot + 1] : 0;
    *is_estimate |= counted < NEARLY_ALL * enabled;
    if (enabled > 0 && counted == 0) return NAN;
    value += term->weight * gains[term->slot] * (counted < enabled ? enabled / counted : 1);
  }
  return value;
}
