#include "tools/trace/timeline.h"

#include "base/path.h"
#include "base/text.h"
#include "tools/trace/zlib_plugin.h"

#include <unistd.h>

const ks_timeline_format ks_timeline_formats[] = {
    {"chrome", ".json", "JSON for chrome://tracing and Perfetto; a name in .gz compresses it.",
     ks_write_chrome},
    {"perfetto", ".pftrace", "Perfetto's own protobuf, which is smaller and loads sooner.",
     ks_write_perfetto},
    {"otf2", ".otf2", "An archive for Vampir: FOLDER/NAME.otf2, or a folder for traces.otf2.",
     ks_write_otf2},
    {"scatter", ".plots",
     "A folder of SVG plots: each counter, and the costliest frames, over time.", ks_write_scatter},
    {0},
};

typedef struct {
  const ks_zlib_plugin *zlib;
  void *stream;
} compressor;

static void put_compressed(void *out, const void *bytes, size_t size) {
  ks_put_bytes(out, bytes, size);
}

static void compress(void *state, ks_buffer *bytes, bool are_last) {
  const compressor *gzip = state;
  ks_buffer plain = *bytes;
  *bytes = (ks_buffer){0};
  gzip->zlib->compress(gzip->stream, plain.bytes, plain.size, are_last, put_compressed, bytes);
  ks_buffer_free(&plain);
}

bool ks_can_gzip(void) {
  ks_error ignored;
  return ks_plugin_open("zlib", sizeof(ks_zlib_plugin), &ignored);
}

bool ks_write_timeline_file(ks_trace_layout *layout, const ks_traces *traces, const char *path,
                            ks_error *error) {
  compressor gzip = {0};
  ks_output out;
  if (ks_ends_with(path, ".gz") && !(gzip.zlib = ks_plugin_open("zlib", sizeof *gzip.zlib, error)))
    return false;
  if (!ks_output_open(&out, path, error)) return false;
  if (gzip.zlib) {
    if (!(gzip.stream = gzip.zlib->open())) ks_out_of_memory();
    out.filter = compress;
    out.filter_state = &gzip;
  }
  layout(&out, traces);
  return ks_output_close(&out, error);
}

bool ks_write_chrome(const ks_traces *traces, const char *path, ks_error *error) {
  return ks_write_timeline_file(ks_trace_as_chrome, traces, path, error);
}

bool ks_write_perfetto(const ks_traces *traces, const char *path, ks_error *error) {
  return ks_write_timeline_file(ks_trace_as_perfetto, traces, path, error);
}

bool ks_convert_trace(const char *trace, ks_trace_namer *name, ks_timeline_writer *write,
                      const char *path) {
  ks_traces traces;
  ks_error error;
  bool converted = ks_traces_open(&traces, &(ks_strings){.at = &trace, .count = 1}, name, &error) &&
                   write(&traces, path, &error);
  if (!converted)
    ks_say("%s; kscope timeline can convert %s later", error.text, ks_path_shown(trace));
  ks_traces_close(&traces);
  return converted;
}

void ks_release_trace(const char *trace, const ks_options *options, const ks_tool *tool) {
  ks_tools tools = ks_tools_of(options);
  bool is_wanted = *options->trace_output, follows = false;
  KS_EACH (other, tools) {
    is_wanted |= (*other)->trace_use == KS_KEEPS_TRACE || (follows && (*other)->trace_use);
    follows |= *other == tool;
  }
  if (!is_wanted) unlink(trace);
  free(tools.at);
}
