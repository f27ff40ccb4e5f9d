// A trace, and the timelines that are made from it.
#include "fuzz.h"

#include "analysis/names.h"
#include "tools/trace/timeline.h"

static ks_trace_label name(ks_kind kind, const char *label, uint32_t device) {
  return (ks_trace_label){kind, ks_kind_name(kind), ks_name_alone(kind, label, false)};
}

void fuzz_one(const ks_buffer *input) {
  static ks_trace_layout *const layouts[] = {ks_trace_as_chrome, ks_trace_as_chrome_array,
                                             ks_trace_as_perfetto};
  const char *path = fuzz_file_with(input);
  ks_traces traces;
  ks_error error;
  if (!ks_traces_open(&traces, &(ks_strings){.at = &path, .count = 1}, name, &error)) return;
  for (size_t i = 0; i < KS_COUNT(layouts); i++)
    REQUIRE(ks_write_timeline_file(layouts[i], &traces, "/dev/null", &error));
  ks_traces_close(&traces);
}
