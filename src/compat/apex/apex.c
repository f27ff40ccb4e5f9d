// Prints APEX's screen and writes its files.
#include "analysis/holders.h"
#include "analysis/names.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/plugin.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "base/text.h"
#include "compat/apex/gather.h"
#include "compat/apex/samples.h"
#include "compat/apex/tree.h"
#include "job/live.h"
#include "toolkit/output.h"
#include "tools/trace/timeline.h"
#include "tools/trace/tracer.h"

#include <stdio.h>
#include <unistd.h>

static double sampled_fraction;

static bool wants(const ks_options *options, const char *output) {
  return ks_list_has(options->apex_outputs, output);
}

static bool check(const ks_options *options, ks_error *error) {
  ks_strings known = ks_split("screen,details,csv,tau,taskgraph,tasktree,gtrace,otf2,scatter", ",");
  ks_strings wanted = ks_split(options->apex_outputs, ", ");
  bool good = true;
  KS_EACH (name, wanted)
    if (ks_name_index(*name, &known) < 0)
      good = KS_FAIL(error, "--apex-outputs: %s", ks_unknown_name("output", *name, &known));
  free(known.at);
  free(wanted.at);
  return good && (!wants(options, "otf2") || ks_plugin_open("otf2", 0, error)) &&
         ks_folder_make(options->folder, error);
}

static bool start(const ks_options *options, ks_error *error) {
  bool needs_trace =
      wants(options, "gtrace") || wants(options, "otf2") || wants(options, "scatter");
  if (!check(options, error) || (needs_trace && !ks_tracer_start(options, error)))
    ks_say("%s", error->text);
  return true;
}

// A timeline takes its names from the profile, where labels that look alike are told apart.
static ks_map shown_labels;

static void learn_labels(const ks_profile *profile) {
  ks_names names = ks_names_of(profile, false);
  KS_EACH (node, profile->nodes)
    *ks_map_at(&shown_labels, (ks_key){node->name, NULL, node->kind}) =
        (uintptr_t)ks_apex_label_of(&names, node);
  ks_names_free(&names);
}

static ks_traces with_apex_counters(const ks_traces *traces) {
  ks_traces renamed = *traces;
  renamed.name_counter = ks_apex_counter_name;
  return renamed;
}

static ks_trace_label apex_label(ks_kind kind, const char *label, uint32_t device) {
  if (kind == KS_MPI) return (ks_trace_label){.kind = kind};
  const size_t *shown = ks_map_find(&shown_labels, (ks_key){ks_intern(label), NULL, kind});
  return (ks_trace_label){
      kind, ks_kind_is(kind, KS_IS_ON_GPU) ? "GPU" : "CPU",
      ks_apex_name(kind, shown ? (const char *)*shown : ks_name_alone(kind, label, false), device)};
}

static const char *gathering_folder(const ks_options *options) {
  return ks_format("%s/.kscope-%s.apex", options->folder, options->run_id);
}

static const char *free_archive_path(const char *path) {
  const char *folder = ks_path_folder(path), *name = ks_path_name(path), *asked = path;
  for (int number = 2; ks_otf2_obstacle(path); number++)
    path = ks_format("%s/run%d/%s", folder, number, name);
  if (path != asked)
    ks_say("%s exists, so this run's archive is %s", ks_path_shown(asked), ks_path_shown(path));
  return path;
}

static bool join_traces(const ks_options *options, ks_error *error) {
  ks_strings paths = ks_gather_list(gathering_folder(options), "trace");
  KS_EACH (path, paths) {
    ks_buffer named = {0};
    ks_file_read(*path, SIZE_MAX, &named, error);
    *path = ks_buffer_intern(&named);
  }
  ks_traces traces = {0};
  bool joined = !paths.count || ks_traces_open(&traces, &paths, apex_label, error);
  traces = with_apex_counters(&traces);
  if (joined && paths.count)
    joined = ks_write_otf2(&traces, free_archive_path(options->apex_archive), error);
  KS_EACH (path, paths)
    if (joined) ks_release_trace(*path, options, &ks_tool_apex_report);
  ks_traces_close(&traces);
  free(paths.at);
  return joined;
}

static void join_ranks(const ks_options *options) {
  const char *folder = gathering_folder(options), *to = options->folder;
  ks_error error;
  if (ks_gather_tables(folder, "csv", ks_format("%s/apex_profiles.csv", to), &error) &&
      ks_gather_tables(folder, "tasktree", ks_format("%s/apex_tasktree.csv", to), &error) &&
      join_traces(options, &error))
    ks_folder_remove(folder);
  else
    ks_say("%s; the ranks' pieces are in %s", error.text, ks_path_shown(folder));
}

// Into a file of this rank's if there is a path, and else as a piece of a file for all.
static void write_layout(const ks_profile *profile, const ks_options *options, const char *output,
                         ks_layout *layout, const char *name) {
  if (!wants(options, output)) return;
  ks_buffer text = {0};
  ks_style style = ks_style_for(options, layout, -1);
  layout(&text, profile, &style);
  ks_error error;
  if (name ? !ks_file_write(ks_format("%s/%s", options->folder, name), &text, &error)
           : !ks_gather_put(gathering_folder(options), output, ks_ranks_first(&profile->ranks),
                            &text, &error))
    ks_say("%s", error.text);
  ks_buffer_free(&text);
}

static void put_task_samples(ks_output *out, const ks_traces *traces) {
  ks_trace_as_task_samples(out, traces, sampled_fraction);
}

// The scripts plot every file that they find.
static void set_aside_other_ranks(const char *folder, const char *prefix, int world_size) {
  ks_strings paths = ks_folder_list(folder, prefix, ".csv");
  KS_EACH (path, paths)
    if (strtol(ks_path_name(*path) + strlen(prefix), NULL, 10) >= world_size)
      rename(*path, ks_format("%s.old", *path));
  free(paths.at);
}

static bool write_samples(const ks_traces *traces, const char *folder, ks_error *error) {
  int rank = traces->files.at[0].header.rank, world_size = traces->files.at[0].header.world_size;
  if (rank == 0) set_aside_other_ranks(folder, "apex_task_samples.", world_size);
  if (rank == 0) set_aside_other_ranks(folder, "apex_counter_samples.", world_size);
  return ks_write_timeline_file(put_task_samples, traces,
                                ks_format("%s/apex_task_samples.%d.csv", folder, rank), error) &&
         ks_write_timeline_file(ks_trace_as_counter_samples, traces,
                                ks_format("%s/apex_counter_samples.%d.csv", folder, rank), error);
}

static bool write_trace_events(const ks_traces *traces, const char *path, ks_error *error) {
  ks_traces renamed = with_apex_counters(traces);
  return ks_write_timeline_file(ks_trace_as_chrome_from_zero, &renamed, path, error);
}

static void convert_trace(const char *trace, int rank, const ks_options *options) {
  bool is_spent = true;
  sampled_fraction = options->apex_scatter / 100;
  if (wants(options, "gtrace"))
    is_spent &= ks_convert_trace(
        trace, apex_label, write_trace_events,
        ks_format("%s/trace_events.%d.json%s", options->folder, rank, ks_can_gzip() ? ".gz" : ""));
  if (wants(options, "scatter"))
    is_spent &= ks_convert_trace(trace, apex_label, write_samples, options->folder);
  ks_error error;
  ks_buffer piece = {(char *)trace, strlen(trace), 0};
  if (wants(options, "otf2") &&
      !ks_gather_put(gathering_folder(options), "trace", rank, &piece, &error))
    ks_say("%s", error.text);
  if (is_spent && !wants(options, "otf2")) ks_release_trace(trace, options, &ks_tool_apex_report);
}

static void tell_leaks(const ks_profile *profile) {
  ks_buffer text = {0};
  KS_EACH (space, profile->spaces)
    KS_EACH (holder, space->left_live)
      if (profile->run.complete && !ks_is_kokkos_buffer(holder->name))
        ks_printf(&text, "Rank: %d, Kokkos allocation Leak: Kokkos %s data, %s: Bytes\n",
                  ks_ranks_first(&profile->ranks), ks_printable(space->name),
                  ks_printable(holder->name));
  ks_print(STDERR_FILENO, &text);
  ks_buffer_free(&text);
}

// APEX's names are fixed, so of two programs under one launcher the later has the last word.
static void tell_of_replacing(const ks_profile *profile, const ks_options *options) {
  bool writes_files = false, follows_another = false;
  ks_strings outputs = ks_split("csv,tau,taskgraph,tasktree,gtrace,scatter", ",");
  KS_EACH (output, outputs) writes_files |= wants(options, *output);
  free(outputs.at);
  if (!writes_files || !*options->live_prefix || ks_ranks_first(&profile->ranks) != 0) return;
  ks_live_arenas arenas =
      ks_live_arenas_open(ks_path_folder(options->live_prefix), options->live_prefix);
  KS_EACH (arena, arenas)
    follows_another |=
        arena->view.header->pid != profile->run.pid && KS_GET(arena->view.header->rank) == 0;
  ks_live_arenas_close(&arenas);
  if (follows_another)
    ks_say("several programs of this run replace each other's APEX files in %s; each keeps "
           "its own profile",
           ks_path_absolute(options->folder));
}

static void report_own(const ks_profile *profile, const ks_options *options) {
  int rank = ks_ranks_first(&profile->ranks);
  tell_leaks(profile);
  tell_of_replacing(profile, options);
  write_layout(profile, options, "tau", ks_report_tau, ks_format("profile.%d.0.0", rank));
  write_layout(profile, options, "taskgraph", ks_report_task_graph,
               ks_format("taskgraph.%d.dot", rank));
  write_layout(profile, options, "csv", ks_report_apex_csv, NULL);
  write_layout(profile, options, "tasktree", ks_report_apex_tree_csv, NULL);
  if (ks_trace_path_of(profile)) learn_labels(profile);
  if (ks_trace_path_of(profile)) convert_trace(ks_trace_path_of(profile), rank, options);
  if (ks_gather_arrive(gathering_folder(options), profile->run.world_size)) join_ranks(options);
}

static void report(const ks_profile *profile, const ks_options *options) {
  // A rank that was killed, or never used Kokkos, will not arrive.
  if (!profile->run.complete || ks_profile_is_partial(profile)) join_ranks(options);
  if (options->quiet) return;
  if (wants(options, "screen"))
    ks_print_layout(STDOUT_FILENO,
                    wants(options, "details") ? ks_report_apex_details : ks_report_apex, profile,
                    options);
  ks_print_layout(STDERR_FILENO, ks_report_notices, profile, options);
}

const ks_tool ks_tool_apex_report = {
    .name = "apex-report",
    .summary = "Prints APEX's screen to standard output and writes its files: see --apex-outputs.",
    .needs_times = true,
    .trace_use = KS_CONVERTS_TRACE,
    .check = check,
    .start = start,
    .flush = ks_tracer_flush,
    .stop = ks_tracer_stop,
    .report_own = report_own,
    .report = report,
};
