// kscope timeline: converts traces for other viewers.
#include "tools/trace/timeline.h"

#include "analysis/names.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/spelling.h"
#include "cli/verbs.h"
#include "job/inputs.h"
#include "profile/save.h"

#include <unistd.h>

static ks_trace_label short_name(ks_kind kind, const char *label, uint32_t device) {
  return (ks_trace_label){kind, ks_kind_name(kind), ks_name_alone(kind, label, false)};
}

static ks_trace_label full_name(ks_kind kind, const char *label, uint32_t device) {
  return (ks_trace_label){kind, ks_kind_name(kind), ks_name_alone(kind, label, true)};
}

// By --format, or else by the output's name.
static const ks_timeline_format *format_for(const ks_options *flags, ks_error *error) {
  ks_strings names = {0};
  int index = 0;
  for (const ks_timeline_format *format = ks_timeline_formats; format->name; format++) {
    if (strstr(ks_path_name(flags->output), format->suffix)) index = (int)names.count;
    KS_APPEND(names, format->name);
  }
  if (flags->given[KS_OPTION_format])
    index = ks_choose_name("format", flags->format, &names, error);
  free(names.at);
  return index < 0 ? NULL : &ks_timeline_formats[index];
}

static ks_strings with_files_of_ranks(const char *path) {
  const char *name = ks_path_name(ks_path_tagged(path, "\n")), *tag = strrchr(name, '\n');
  ks_strings near =
                 ks_folder_list(ks_path_folder(path), ks_intern_bytes(name, tag - name), tag + 1),
             found = {0};
  KS_EACH (file, near) {
    const char *digits = ks_path_name(*file) + (tag - name);
    size_t count = strspn(digits, "0123456789");
    if (count && strcmp(digits + count, tag + 1) == 0) KS_APPEND(found, *file);
  }
  KS_APPEND(found, path);
  free(near.at);
  return found;
}

// The name that a job was given stands for the files of the last run that had it.
static void expand(ks_strings *files, const char *path) {
  ks_strings found = with_files_of_ranks(path);
  KS_ARRAY(ks_trace_file) traces = {0};
  ks_trace_file latest = {0}, one;
  ks_error told_later;
  KS_EACH (file, found) {
    if (found.count == 1 || !ks_trace_survey(&one, *file, &told_later)) continue;
    KS_APPEND(traces, one);
    if (one.header.origin_date > latest.header.origin_date) latest = one;
  }
  size_t before = files->count;
  KS_EACH (trace, traces)
    if (strcmp(trace->header.run_id, latest.header.run_id) == 0) KS_APPEND(*files, trace->path);
  size_t taken = files->count - before;
  if (!taken) KS_APPEND(*files, path);
  if (taken < traces.count)
    ks_say("%s: leaving out %zu from earlier runs", path, traces.count - taken);
  if (taken && (int)taken < latest.header.world_size)
    ks_say("%s: only %zu of %d ranks have a trace", path, taken, latest.header.world_size);
  free(traces.at);
  free(found.at);
}

// Both end in .json.
static bool spares_profile(const char *output, ks_error *error) {
  enum { START = 64 };
  return ks_file_is_stream(output) ||
         !strstr(ks_file_start(output, START), "\"" KS_PROFILE_FORMAT "\"") ||
         KS_FAIL(error, "%s is a profile, which the timeline would replace", output);
}

static const char *default_output(const char *trace, const ks_timeline_format *format) {
  const char *name = ks_path_name(trace), *dot = strrchr(name, '.');
  const char *stem = ks_intern_bytes(name, dot ? (size_t)(dot - name) : strlen(name));
  const char *path = ks_format("%s.timeline%s", stem, format->suffix);
  for (int number = 2; access(path, F_OK) == 0; number++)
    path = ks_format("%s.timeline%d%s", stem, number, format->suffix);
  return path;
}

static bool convert(const ks_options *flags, const ks_strings *named, ks_error *error) {
  const ks_timeline_format *format = format_for(flags, error);
  if (!format) return false;
  if (!named->count) return KS_FAIL(error, "name a trace; kscope run --tools trace makes one");
  ks_strings files = {0};
  KS_EACH (path, *named) expand(&files, *path);
  const char *output = *flags->output ? flags->output : default_output(named->at[0], format);
  ks_traces traces = {0};
  bool converted =
      ks_inputs_are_spared(&files, output, error) && spares_profile(output, error) &&
      ks_traces_open(&traces, &files, flags->full_names ? full_name : short_name, error) &&
      format->write(&traces, output, error);
  if (converted && !*flags->output) ks_say("saved the timeline as %s", output);
  ks_traces_close(&traces);
  free(files.at);
  return converted;
}

static int timeline(ks_options *flags, const ks_strings *named) {
  ks_error error;
  return convert(flags, named, &error) ? KS_EXIT_OK : ks_refuse(&error);
}

const ks_verb ks_verb_timeline = {
    .name = "timeline",
    .usage = "[OPTION...] TRACE...",
    .summary = "Converts the traces of one or many ranks for a viewer.",
    .option_uses = KS_FOR_TIMELINE,
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = timeline,
};
