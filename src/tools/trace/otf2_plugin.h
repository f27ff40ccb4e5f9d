// Between the core and the OTF2 library. One archive is open at a time, and the first failure is
// told when it is closed.
#pragma once
#include "base/plugin.h"
#include "trace/events.h"

typedef struct {
  const char *name, *host;
  uint64_t location; // its first, which stands for it as an MPI rank
} ks_otf2_process;

typedef struct {
  ks_track_type type;
  const char *name;
  uint32_t process;
  void *writer; // the plug-in's
  uint64_t event_count;
} ks_otf2_location;

typedef struct {
  const char *name, *unit;
} ks_otf2_metric;

// An item's id is its place in its array.
typedef struct {
  uint64_t length, date; // in nanoseconds
  const ks_otf2_process *processes;
  const ks_otf2_location *locations;
  const ks_trace_label *regions;
  const ks_otf2_metric *metrics;
  size_t process_count, location_count, region_count, metric_count;
  bool has_messages;
} ks_otf2_definitions;

typedef struct {
  ks_plugin head;
  void (*open)(const char *folder, const char *name);
  void (*open_location)(ks_otf2_location *location, uint32_t id);
  void (*enter)(const ks_otf2_location *location, uint64_t time, uint32_t region);
  void (*leave)(const ks_otf2_location *location, uint64_t time, uint32_t region);
  void (*sample)(const ks_otf2_location *location, uint64_t time, uint32_t metric, double value);
  // `peer` is the id of a process.
  void (*message)(const ks_otf2_location *location, const ks_trace_event *event, uint32_t peer);
  void (*close_location)(ks_otf2_location *location);
  bool (*close)(const ks_otf2_definitions *definitions, ks_error *error);
} ks_otf2_plugin;
