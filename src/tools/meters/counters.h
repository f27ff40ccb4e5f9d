// perf events, counted on every thread of the process: opened on those that exist, and inherited by
// those to come.
#pragma once
#include "tools/meters/column.h"

// Fills in the column's terms and unit. A warning tells why it cannot be
// had.
ks_warning_id ks_counter_open(const char *event, ks_meter_column *column);
// Adds to slots that start as zero. False if a group could not be read.
bool ks_counters_read(uint64_t *slots);
