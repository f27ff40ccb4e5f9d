// Plays trace files into a sink, one block at a time, so that their size does not matter.
#pragma once
#include "base/alloc.h"
#include "base/diagnostics.h"
#include "trace/events.h"
#include "trace/format.h"

// What a frame is to be called. `device` is Kokkos's id. An MPI call with no name is left out, and
// so are its messages.
typedef ks_trace_label ks_trace_namer(ks_kind kind, const char *label, uint32_t device);

typedef struct {
  const char *path;
  ks_trace_header header;
  double tick_length;       // in nanoseconds
  uint64_t end_ticks, size; // up to its last whole block
  bool is_damaged;          // after that block
} ks_trace_file;

typedef struct {
  KS_ARRAY(ks_trace_file) files; // by rank
  uint64_t origin_date;
  ks_trace_namer *name;
  // Optional: a counter's name with its unit, and the factor that gives its values that unit.
  const char *(*name_counter)(const char *name, const char *unit, double *factor);
} ks_traces;

bool ks_trace_survey(ks_trace_file *file, const char *path, ks_error *error);
// False if a file is missing or is no trace. One that was cut short is taken as far as it goes.
bool ks_traces_open(ks_traces *traces, const ks_strings *paths, ks_trace_namer *name,
                    ks_error *error);
void ks_traces_play(const ks_traces *traces, const ks_trace_sink *sink);
void ks_traces_close(ks_traces *traces);
