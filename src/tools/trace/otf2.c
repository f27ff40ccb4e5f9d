// An OTF2 archive is NAME.otf2, NAME.def and the folder NAME. It is made aside and then moved in,
// and never replaces anything.
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "tools/trace/otf2_plugin.h"
#include "tools/trace/timeline.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const char *const part_suffixes[] = {"", ".def", ".otf2"};

typedef struct {
  const ks_otf2_plugin *otf2;
  KS_ARRAY(ks_otf2_process) processes;
  KS_ARRAY(ks_otf2_location) locations;
  KS_ARRAY(ks_trace_label) regions;
  KS_ARRAY(ks_otf2_metric) metrics;
  KS_ARRAY(size_t) location_of_track;
  ks_map region_ids, metric_ids;
  size_t closed_count, counters_plus_one; // the counters of a process share one location
  uint64_t length;
  ks_map process_of_rank; // plus one
  bool has_messages;
} writer;

static void close_locations(writer *w) {
  while (w->closed_count < w->locations.count)
    w->otf2->close_location(&w->locations.at[w->closed_count++]);
  w->counters_plus_one = 0;
}

static void add_process(void *context, const ks_trace_process *process) {
  writer *w = context;
  close_locations(w);
  KS_APPEND(w->processes, (ks_otf2_process){process->name, process->host, w->locations.count});
}

static void add_track(void *context, const ks_track *track) {
  writer *w = context;
  bool is_counter = track->type == KS_COUNTER_TRACK;
  if (!is_counter || !w->counters_plus_one) {
    KS_APPEND(w->locations, (ks_otf2_location){.type = track->type,
                                               .name = is_counter ? "Counters" : track->name,
                                               .process = (uint32_t)w->processes.count - 1});
    w->otf2->open_location(&w->locations.at[w->locations.count - 1],
                           (uint32_t)w->locations.count - 1);
    if (is_counter) w->counters_plus_one = w->locations.count;
  }
  KS_APPEND(w->location_of_track, (is_counter ? w->counters_plus_one : w->locations.count) - 1);
}

static uint32_t region_of(writer *w, ks_trace_label label) {
  size_t *place = ks_map_at(&w->region_ids, (ks_key){label.name, label.category, 0});
  KS_APPEND_ONCE(w->regions, place, label);
  return (uint32_t)*place - 1;
}

static uint32_t metric_of(writer *w, const ks_track *track) {
  size_t *place = ks_map_at(&w->metric_ids, (ks_key){track->name, track->unit, 0});
  KS_APPEND_ONCE(w->metrics, place, (ks_otf2_metric){track->name, track->unit});
  return (uint32_t)*place - 1;
}

// A message is left out if its peer's trace is not among those that are converted.
static void add_message(writer *w, const ks_otf2_location *location, const ks_trace_event *event) {
  const size_t *peer = ks_map_find(&w->process_of_rank, (ks_key){.number = event->peer});
  if (peer) w->otf2->message(location, event, (uint32_t)*peer - 1);
  w->has_messages |= peer != NULL;
}

static void add_event(void *context, const ks_trace_event *event) {
  writer *w = context;
  const ks_otf2_location *location =
      &w->locations.at[w->location_of_track.at[event->track->number]];
  w->length = KS_MAX(w->length, event->time + 1);
  if (event->type == KS_BEGINS || event->type == KS_HAPPENS)
    w->otf2->enter(location, event->time, region_of(w, event->label));
  if (event->type == KS_ENDS || event->type == KS_HAPPENS)
    w->otf2->leave(location, event->time, region_of(w, event->label));
  if (event->type == KS_IS_SAMPLED)
    w->otf2->sample(location, event->time, metric_of(w, event->track), event->value);
  if (event->type == KS_SENDS || event->type == KS_RECEIVES) add_message(w, location, event);
}

static bool write_archive(const ks_otf2_plugin *otf2, const ks_traces *traces, const char *folder,
                          const char *name, ks_error *error) {
  writer w = {.otf2 = otf2};
  for (size_t i = 0; i < traces->files.count; i++)
    *ks_map_at(&w.process_of_rank, (ks_key){.number = (uint32_t)traces->files.at[i].header.rank}) =
        i + 1;
  otf2->open(folder, name);
  ks_traces_play(traces, &(ks_trace_sink){&w, add_process, add_track, add_event});
  close_locations(&w);
  bool written = otf2->close(
      &(ks_otf2_definitions){w.length, traces->origin_date, w.processes.at, w.locations.at,
                             w.regions.at, w.metrics.at, w.processes.count, w.locations.count,
                             w.regions.count, w.metrics.count, w.has_messages},
      error);
  free(w.processes.at);
  free(w.locations.at);
  free(w.regions.at);
  free(w.metrics.at);
  free(w.location_of_track.at);
  ks_map_free(&w.region_ids);
  ks_map_free(&w.metric_ids);
  ks_map_free(&w.process_of_rank);
  return written;
}

static const char *stem_of(const char *path) {
  if (!ks_ends_with(path, ".otf2")) return ks_format("%s/traces", path);
  return ks_without_suffix(path, ".otf2");
}

const char *ks_otf2_obstacle(const char *path) {
  for (size_t i = KS_COUNT(part_suffixes); i-- > 0;) {
    const char *part = ks_format("%s%s", stem_of(path), part_suffixes[i]);
    if (access(part, F_OK) == 0) return part;
  }
  return NULL;
}

bool ks_write_otf2(const ks_traces *traces, const char *path, ks_error *error) {
  const ks_otf2_plugin *otf2 = ks_plugin_open("otf2", sizeof *otf2, error);
  const char *stem = stem_of(path), *folder = ks_path_folder(stem), *name = ks_path_name(stem);
  if (!otf2) return false;
  if (ks_otf2_obstacle(path))
    return KS_FAIL(error, "%s is in the way, and an OTF2 archive replaces nothing",
                   ks_path_shown(ks_otf2_obstacle(path)));
  const char *aside = ks_format("%s/.kscope-%ld.tmp", folder, (long)getpid());
  if (!ks_folder_make(aside, error)) return false;
  ks_write_guard guard = ks_writes_begin();
  bool written = write_archive(otf2, traces, aside, name, error);
  ks_writes_end(&guard, !written);
  for (size_t i = 0; written && i < KS_COUNT(part_suffixes); i++)
    written = rename(ks_format("%s/%s%s", aside, name, part_suffixes[i]),
                     ks_format("%s%s", stem, part_suffixes[i])) == 0 ||
              KS_FAIL(error, "%s", strerror(errno));
  ks_folder_remove(ks_format("%s/%s", aside, name));
  ks_folder_remove(aside);
  return written || KS_FAIL(error, "cannot write %s.otf2: %s", ks_path_shown(stem), error->text);
}
