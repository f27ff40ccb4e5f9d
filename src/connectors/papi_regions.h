// Keeps each thread's PAPI regions within PAPI's rules. PAPI discards all its results if a region
// ends out of order or is open at exit, and overruns its stack if they nest too deeply.
#pragma once

#include "connectors/papi_plugin.h"

bool ks_papi_open(ks_error *error);
// Regions are told apart by `owner`. `name` must last.
void ks_papi_begin(const void *owner, const char *name);
void ks_papi_end(const void *owner);
void ks_papi_read_innermost(void);
void ks_papi_end_all(void); // of this thread
