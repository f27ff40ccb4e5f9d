#include "tools/meters/column.h"

#include <math.h>

#define NEARLY_ALL 0.99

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
