// What tools add to the recorder: further columns of timers, and sampled values. Thread-safe.
// A gauge or series is NULL when the arena is full, and is then ignored.
#pragma once

#include "record/recorder.h"

// Gauges of one group share a table in the report.
const ks_gauge *ks_gauge_create(const char *group, const char *name, const char *unit,
                                ks_merge_rule rule);
const ks_gauge *ks_gauge_like(const ks_gauge *model);
// Merges a value into a timer's column by the gauge's rule. A NULL timer stands for the run. A
// timer's only writer may keep the reading, and store to it without a lock.
ks_reading *ks_gauge_record(const ks_gauge *gauge, ks_timer *timer, double value);

ks_series *ks_series_create(const char *name, const char *unit);
void ks_series_record(ks_series *series, double value);
