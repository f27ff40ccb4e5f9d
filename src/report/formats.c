#include "report/report.h"

#include "base/text.h"
#include "profile/save.h"

static void report_json(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_profile_put_json(out, profile);
}

const ks_format_entry ks_formats[] = {
    {"text", "The call tree, top kernels, copies and memory on one screen.", ks_report_text},
    {"flat", "One row for each label, wherever it was called from.", ks_report_flat},
    {"bottom-up", "Self time first, with its callers beneath.", ks_report_bottom_up},
    {"tuning", "The tuner's choice for every context.", ks_report_tuning},
    {"html", "One offline page, with a flame graph and tables to sort and search.", ks_report_html},
    {"json", "The profile itself, merged if there were several.", report_json},
    {"csv", "One row for each node, in seconds and bytes.", ks_report_csv},
    {"folded", "Call paths with self time in nanoseconds, for flame graphs.", ks_report_folded},
    {"dot", "The call tree for Graphviz.", ks_report_dot},
    {"hatchet", "The call tree for Hatchet's GraphFrame.from_literal.", ks_report_hatchet},
    {"space-time-stack", "The layout of the Kokkos Tools profiler.", ks_report_space_time_stack},
    {"space-time-stack-json", "That profiler's JSON export.", ks_report_space_time_stack_json},
    {"kernel-timer", "The table of the Kokkos Tools timer's kp_reader.", ks_report_kernel_timer},
    {"kernel-timer-json", "The JSON of its kp_json_writer.", ks_report_kernel_timer_json},
    {"tau", "A TAU profile with call paths, to be named profile.0.0.0.", ks_report_tau},
    {"apex", "APEX's screen.", ks_report_apex},
    {"apex-details", "The same, with a column for each further measure.", ks_report_apex_details},
    {"apex-csv", "apex_profiles.csv.", ks_report_apex_csv},
    {"apex-tasktree-csv", "apex_tasktree.csv.", ks_report_apex_tree_csv},
    {"tasktree", "APEX's tasktree.txt.", ks_report_task_tree},
    {"taskgraph", "APEX's graph of callers, for Graphviz.", ks_report_task_graph},
    {"timemory", "timemory's tables, for wall time and each meter.", ks_report_timemory},
    {"timemory-json", "Its JSON.", ks_report_timemory_json},
    {0},
};

const ks_format_entry *ks_format_named(const char *name, ks_error *error) {
  ks_strings names = {0};
  for (const ks_format_entry *format = ks_formats; format->name; format++)
    KS_APPEND(names, format->name);
  int index = ks_name_index(name, &names);
  if (index < 0) ks_error_set(error, "%s", ks_unknown_name("format", name, &names));
  free(names.at);
  return index < 0 ? NULL : &ks_formats[index];
}
