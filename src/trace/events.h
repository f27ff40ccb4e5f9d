// A trace as writers of other formats see it. Each track's events come in order and well nested.
#pragma once
#include "catalog/kinds.h"

typedef struct {
  int rank, pid;
  const char *host, *name;
} ks_trace_process;

typedef enum { KS_THREAD_TRACK, KS_GPU_TRACK, KS_SECTION_TRACK, KS_COUNTER_TRACK } ks_track_type;

typedef struct {
  const ks_trace_process *process;
  ks_track_type type;
  uint32_t number; // from 0, over all processes
  const char *name, *unit;
  uint32_t thread; // of a thread's track: from 0, in its process
} ks_track;

// Texts are printable and interned.
typedef struct {
  ks_kind kind;
  const char *category, *name;
} ks_trace_label;

typedef enum {
  KS_BEGINS,
  KS_ENDS,
  KS_HAPPENS,
  KS_IS_SAMPLED,
  KS_LAUNCHES,
  KS_SENDS,
  KS_RECEIVES
} ks_trace_event_type;

typedef struct {
  ks_trace_event_type type;
  const ks_track *track;
  uint64_t time; // nanoseconds since the first process started
  ks_trace_label label;
  uint64_t start;     // of a frame that ends
  uint64_t bytes;     // of a copy or a message
  uint64_t flow;      // joins a launch to its work, or a send to its receive; 0 for none
  uint32_t peer, tag; // of a message
  double value;       // of a sample
  bool is_unfinished; // a frame that ends only because the trace does
} ks_trace_event;

// A process is announced before its tracks, and a track before its events. Each is optional.
typedef struct {
  void *context;
  void (*process)(void *context, const ks_trace_process *process);
  void (*track)(void *context, const ks_track *track);
  void (*event)(void *context, const ks_trace_event *event);
} ks_trace_sink;
