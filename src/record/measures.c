#include "record/measures.h"

#include "record/state.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_reading *readings_of_run;

const ks_gauge *ks_gauge_like(const ks_gauge *model) {
  ks_gauge *gauge = ks_recorder_take(sizeof *gauge);
  if (!gauge) return NULL;
  gauge->name = ks_recorder_text(model->name);
  gauge->unit = ks_recorder_text(model->unit);
  gauge->group = ks_recorder_text(model->group);
  gauge->rule = model->rule;
  gauge->is_inclusive = model->is_inclusive;
  gauge->dividend = model->dividend ? ks_recorder_text(model->dividend) : NULL;
  gauge->divisor = model->divisor ? ks_recorder_text(model->divisor) : NULL;
  KS_RECORD_ITEM(gauges, gauge);
  return gauge;
}

const ks_gauge *ks_gauge_create(const char *group, const char *name, const char *unit,
                                ks_merge_rule rule) {
  return ks_gauge_like(&(ks_gauge){.name = name, .unit = unit, .group = group, .rule = rule});
}

ks_reading *ks_gauge_record(const ks_gauge *gauge, ks_timer *timer, double value) {
  if (!gauge) return NULL;
  pthread_mutex_lock(&lock);
  ks_reading **first = timer ? &timer->readings : &readings_of_run, *reading = *first;
  while (reading && reading->gauge != gauge) reading = reading->next_of_timer;
  if (reading) {
    KS_SET(reading->value, ks_merged(gauge->rule, KS_GET(reading->value), value));
  } else if ((reading = ks_recorder_take(sizeof *reading))) {
    reading->gauge = gauge;
    reading->timer = timer;
    reading->next_of_timer = *first;
    KS_SET(reading->value, value);
    *first = reading;
    KS_RECORD_ITEM(readings, reading);
  }
  pthread_mutex_unlock(&lock);
  return reading;
}

ks_series *ks_series_create(const char *name, const char *unit) {
  ks_series *series = ks_recorder_take(sizeof *series);
  if (!series) return NULL;
  series->name = ks_recorder_text(name);
  series->unit = ks_recorder_text(unit);
  KS_RECORD_ITEM(series, series);
  return series;
}

// Welford's update, since clocks and sizes are large and vary little.
void ks_series_record(ks_series *series, double value) {
  if (!series) return;
  pthread_mutex_lock(&lock);
  double count = KS_GET(series->count) + 1, gap = value - KS_GET(series->mean);
  KS_ADD(series->mean, gap / count);
  KS_ADD(series->squared_deviations, gap * (value - KS_GET(series->mean)));
  if (count == 1 || value < KS_GET(series->min)) KS_SET(series->min, value);
  if (count == 1 || value > KS_GET(series->max)) KS_SET(series->max, value);
  KS_SET(series->count, count);
  pthread_mutex_unlock(&lock);
  KS_NOTIFY(sample, series, value);
}
