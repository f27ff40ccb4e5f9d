// From the names of events to what perf_event_open counts.
#pragma once
#include "base/alloc.h"
#include "catalog/warnings.h"
#include "tools/meters/events_plugin.h"

// Adds the names that need no library, as perf has them.
void ks_event_names(ks_strings *names);
// Whether only PAPI or libpfm could tell if there is such an event.
bool ks_event_is_foreign(const char *name);
// A warning tells why there is no recipe.
ks_warning_id ks_event_look_up(const char *name, ks_event_recipe *recipe);
void ks_event_look_ups_end(void);
// What each of a recipe's counts is multiplied by. False unless the formula is their weighted sum.
bool ks_event_weights(const ks_event_recipe *recipe, double *weights);
