// The listener that writes a trace, for every tool that needs one.
#pragma once
#include "toolkit/tool.h"

// All three may be called by several tools.
bool ks_tracer_start(const ks_options *options, ks_error *error);
void ks_tracer_flush(void);
void ks_tracer_stop(void);

bool ks_tracer_is_on(void);
// Where the process with this profile has its trace, or NULL.
const char *ks_trace_path_of(const ks_profile *profile);
