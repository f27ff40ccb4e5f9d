// The layouts that a profile can be written in. Each is one file and one row in formats.c.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"
#include "profile/profile.h"

typedef struct {
  double threshold; // in percent of the run
  size_t rows;      // of a tree; 0 for all
  size_t width;     // 0 for no limit
  bool color, full_names;
  const char *per; // the label of a step, or NULL
} ks_style;

typedef void ks_layout(ks_buffer *out, const ks_profile *profile, const ks_style *style);

typedef struct {
  const char *name, *summary;
  ks_layout *write;
} ks_format_entry;

extern const ks_format_entry ks_formats[]; // ends with {0}
const ks_format_entry *ks_format_named(const char *name, ks_error *error);

ks_layout ks_report_text, ks_report_flat, ks_report_bottom_up, ks_report_tuning, ks_report_csv;
ks_layout ks_report_space_time_stack, ks_report_space_time_stack_json;
ks_layout ks_report_folded, ks_report_dot, ks_report_hatchet, ks_report_html;
ks_layout ks_report_apex, ks_report_apex_details, ks_report_apex_csv, ks_report_apex_tree_csv;
ks_layout ks_report_task_tree, ks_report_task_graph, ks_report_tau;
ks_layout ks_report_timemory, ks_report_timemory_json;
ks_layout ks_report_kernel_timer, ks_report_kernel_timer_json;
// Only how the run ended and its warnings, to go with a layout that has no room for them.
ks_layout ks_report_notices;

// The end of a line about the peak resident memory, as several upstream tools word it.
void ks_put_peak_rss(ks_buffer *out, const ks_profile *profile, bool with_spread);
