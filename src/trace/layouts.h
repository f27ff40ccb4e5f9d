// The layouts that a timeline can be streamed in.
#pragma once
#include "base/file.h"
#include "trace/read.h"

typedef void ks_trace_layout(ks_output *out, const ks_traces *traces);

ks_trace_layout ks_trace_as_chrome, ks_trace_as_perfetto;
// A bare array of frames, as the Kokkos Tools tracer writes it.
ks_trace_layout ks_trace_as_chrome_array;
// With each process's threads numbered from 0, as APEX has them.
ks_trace_layout ks_trace_as_chrome_from_zero;
