// Samples /proc from a background thread.
#include "base/file.h"
#include "base/intern.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/ticker.h"
#include "job/environment.h"
#include "record/measures.h"
#include "sources/system/sources.h"
#include "toolkit/tool.h"

typedef KS_ARRAY(const ks_proc_source *) source_list;

typedef struct {
  ks_series *series;
  double last_total, last_time;
} counter;

static source_list sources;
static KS_ARRAY(counter) counters;
static ks_map places;
static ks_ticker sampler;

static void record(ks_proc_value value) {
  size_t *place = ks_map_at(&places, (ks_key){.first = value.name});
  if (!*place) {
    const char *unit = value.is_running_total ? ks_format("%s/s", value.unit) : value.unit;
    KS_APPEND(counters, (counter){.series = ks_series_create(value.name, unit)});
    *place = counters.count;
  }
  counter *known = &counters.at[*place - 1];
  double now = ks_clock_seconds();
  if (!value.is_running_total)
    ks_series_record(known->series, value.value);
  else if (known->last_time > 0 && value.value >= known->last_total)
    ks_series_record(known->series, (value.value - known->last_total) / (now - known->last_time));
  known->last_total = value.value;
  known->last_time = now;
}

static bool sample_source(const ks_proc_source *source, ks_error *error) {
  ks_buffer text = {0};
  bool is_read = ks_file_read(source->path, SIZE_MAX, &text, error);
  if (is_read && text.size) source->parse(text.bytes, record);
  ks_buffer_free(&text);
  return is_read;
}

static void sample_all(void *unused) {
  ks_error told_at_start;
  KS_EACH (source, sources) sample_source(*source, &told_at_start);
}

static void tick(void) { ks_guarded(sample_all, NULL); }

static bool choose(source_list *chosen, const char *list, ks_error *error) {
  ks_strings names = {0}, wanted = ks_split(list, ", ");
  for (const ks_proc_source *source = ks_proc_sources; source->name; source++) {
    KS_APPEND(names, source->name);
    if (ks_name_index(source->name, &wanted) >= 0) KS_APPEND(*chosen, source);
  }
  bool all_known = true;
  KS_EACH (name, wanted)
    if (ks_name_index(*name, &names) < 0)
      all_known = KS_FAIL(error, "--system-sources: %s", ks_unknown_name("source", *name, &names));
  free(names.at);
  free(wanted.at);
  return all_known;
}

static bool check(const ks_options *options, ks_error *error) {
  source_list chosen = {0};
  bool all_known = choose(&chosen, options->system_sources, error);
  free(chosen.at);
  return all_known;
}

static bool start(const ks_options *options, ks_error *error) {
  source_list chosen = {0};
  bool speaks = ks_is_first_rank();
  if (!choose(&chosen, options->system_sources, error) && speaks) ks_say("%s", error->text);
  KS_EACH (source, chosen) {
    if ((*source)->is_of_node && !ks_job_leads_node()) continue;
    if (sample_source(*source, error))
      KS_APPEND(sources, *source);
    else if (speaks)
      ks_say("%s; its counters are left out", error->text);
  }
  free(chosen.at);
  return true;
}

// Only now, so that a trace hears every sample.
static void after_start(const ks_options *options) {
  ks_error error;
  if (!ks_ticker_start(&sampler, tick, options->period, &error)) ks_say("%s", error.text);
}

static void stop(void) { ks_ticker_stop(&sampler); }

const ks_tool ks_tool_system = {
    .name = "system",
    .summary = "Samples the load, the CPUs' use and the process's memory from /proc: see "
               "--system-sources.",
    .check = check,
    .start = start,
    .after_start = after_start,
    .stop = stop,
};
