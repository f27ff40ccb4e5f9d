// The formats that traces are converted to. Each is one row in timeline.c.
#pragma once
#include "toolkit/tool.h"
#include "trace/layouts.h"

typedef bool ks_timeline_writer(const ks_traces *traces, const char *path, ks_error *error);

typedef struct {
  const char *name, *suffix, *summary;
  ks_timeline_writer *write;
} ks_timeline_format;

extern const ks_timeline_format ks_timeline_formats[]; // ends with {0}

ks_timeline_writer ks_write_chrome, ks_write_perfetto, ks_write_otf2, ks_write_scatter;
// Compressed if the path ends in .gz.
bool ks_write_timeline_file(ks_trace_layout *layout, const ks_traces *traces, const char *path,
                            ks_error *error);
bool ks_can_gzip(void);
// What exists already of the archive at this path, or NULL.
const char *ks_otf2_obstacle(const char *path);

// Converts one trace as a job ends, and says why if it cannot.
bool ks_convert_trace(const char *trace, ks_trace_namer *name, ks_timeline_writer *write,
                      const char *path);
// Removes a process's trace if nobody asked for it, and `tool` is the last to convert it.
void ks_release_trace(const char *trace, const ks_options *options, const ks_tool *tool);
