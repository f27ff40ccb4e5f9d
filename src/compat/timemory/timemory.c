// timemory's connector: meters chosen by a library's name and by timemory's variables, and its
// files.
#include "compat/timemory/layouts.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text.h"
#include "record/recorder.h"
#include "toolkit/host.h"
#include "toolkit/output.h"
#include "toolkit/tool.h"
#include "tools/filter/filter.h"
#include "tools/meters/meters.h"

#include <time.h>
#include <unistd.h>

#define FOLDER_KEY "kscope timemory folder"

static const char *first_set(const char *variables, const char *fallback) {
  ks_strings names = ks_split(variables, " ");
  const char *value = NULL;
  KS_EACH (name, names)
    if (!value || !*value) value = getenv(*name);
  free(names.at);
  return value && *value ? value : fallback;
}

static const char *papi_events(void) { return first_set("TIMEMORY_PAPI_EVENTS PAPI_EVENTS", ""); }

static const char *meter_for(const char *component) {
  if (ks_starts_with(component, "papi_")) return papi_events();
  for (const ks_timemory_component *known = ks_timemory_catalog; known->key; known++)
    if (ks_same_name(component, known->key) || ks_same_name(component, known->label))
      return known->metric ? known->metric : "";
  return component; // one of kscope's own, or a mistake that the meters will name
}

static const char *meters_from_variables(const char *fallback) {
  ks_strings names = ks_split(
      first_set("TIMEMORY_KOKKOS_COMPONENTS TIMEMORY_KOKKOSP_COMPONENTS KOKKOS_TIMEMORY_COMPONENTS "
                "TIMEMORY_TRACE_COMPONENTS "
                "TIMEMORY_PROFILER_COMPONENTS TIMEMORY_COMPONENTS TIMEMORY_GLOBAL_COMPONENTS",
                fallback),
      ",; \t");
  KS_EACH (name, names) *name = meter_for(*name);
  KS_APPEND(names, papi_events());
  const char *list = ks_join(&names, ",");
  free(names.at);
  return list;
}

static const char *folder_for(const char *library) {
  char stamp[64] = "";
  time_t now = (time_t)ks_recorded()->origin.date;
  struct tm local;
  if (ks_variable_is_on("TIMEMORY_TIME_OUTPUT", true) && localtime_r(&now, &local))
    strftime(stamp, sizeof stamp, "/%F_%I.%M_%p", &local);
  return ks_path_absolute(ks_format(
      "%s%s", first_set("TIMEMORY_OUTPUT_PATH", ks_format("timemory-%s-output", library)), stamp));
}

static bool start_preset(const ks_preset *preset, const ks_options *options, ks_error *error) {
  bool filters = strcmp(preset->name, "kp_timemory_filter") == 0;
  if (filters && !ks_filter_by_search(first_set("KOKKOS_PROFILE_REGEX", "^[A-Za-z]"), error))
    ks_say("KOKKOS_PROFILE_REGEX: %s; every kernel passes", error->text);
  const char *list = preset->meters;
  if (strcmp(list, "$components") == 0)
    list = meters_from_variables(filters ? "wall_clock" : "wall_clock, peak_rss");
  if (strcmp(list, "$events") == 0 && !*(list = papi_events()))
    ks_say("%s counts what PAPI_EVENTS names, and that is not set", preset->name);
  return ks_meters_add(list, true, options, error);
}

static bool start(const ks_options *options, ks_error *error) {
  const ks_preset *first = NULL;
  KS_EACH (preset, *ks_host_presets()) {
    if (!(*preset)->meters) continue;
    if (!start_preset(*preset, options, error)) return false;
    if (!first) first = *preset;
  }
  if (!first && !start_preset(first = ks_preset_of("kp_timemory.so"), options, error)) return false;
  ks_recorder_set_metadata(FOLDER_KEY, folder_for(first->name));
  return ks_meters_add(options->given[KS_OPTION_meters] ? options->meters : "", true, options,
                       error);
}

// The name of the folder changes only each minute.
static const char *unused_folder(const char *folder) {
  const char *asked = folder;
  for (int number = 2; ks_variable_is_on("TIMEMORY_TIME_OUTPUT", true) && ks_is_folder(folder);
       number++)
    folder = ks_format("%s.%d", asked, number);
  return folder;
}

static bool write_component(const char *folder, const ks_profile *profile,
                            ks_timemory_component component, const ks_options *options,
                            ks_error *error) {
  ks_buffer name = {0}, text = {0}, json = {0};
  for (const char *at = component.label; *at; at++)
    ks_put_bytes(&name, strchr(" /", *at) ? "_" : at, 1);
  const char *stem = ks_format("%s/%s", folder, ks_buffer_intern(&name));
  ks_put_timemory_table(&text, profile, &component, options->full_names);
  ks_put_timemory_json(&json, profile, &(ks_timemory_components){.at = &component, .count = 1},
                       options->full_names);
  bool written = ks_file_write(ks_format("%s.txt", stem), &text, error) &&
                 ks_file_write(ks_format("%s.json", stem), &json, error);
  ks_buffer_free(&text);
  ks_buffer_free(&json);
  return written;
}

static void report(const ks_profile *profile, const ks_options *options) {
  const char *folder = ks_profile_metadata(profile, FOLDER_KEY);
  if (!folder) return;
  folder = unused_folder(folder);
  ks_timemory_components components = ks_timemory_components_of(profile);
  ks_error error;
  bool written = ks_folder_make(folder, &error);
  KS_EACH (component, components)
    written = written && write_component(folder, profile, *component, options, &error);
  free(components.at);
  if (!written || ks_variable_is_on("TIMEMORY_COUT_OUTPUT", false))
    ks_print_layout(STDOUT_FILENO, ks_report_timemory, profile, options);
  ks_print_layout(STDERR_FILENO, ks_report_notices, profile, options);
  if (!written)
    ks_say("%s; the tables were printed instead", error.text);
  else if (!options->quiet)
    ks_say("saved timemory's tables in %s", ks_path_shown(folder));
}

const ks_tool ks_tool_timemory = {
    .name = "timemory",
    .summary = "Writes timemory's tables and JSON, for the components that its variables name.",
    .needs_times = true,
    .start = start,
    .report = report,
};
