// APEX's sample files, from a trace.
#pragma once
#include "trace/layouts.h"

ks_trace_layout ks_trace_as_counter_samples;
void ks_trace_as_task_samples(ks_output *out, const ks_traces *traces, double fraction);
