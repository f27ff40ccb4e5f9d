// Turns the events of OpenACC's profiling interface into frames and counters.
#include "record/measures.h"
#include "sources/openacc/calls.h"
#include "toolkit/source_frames.h"
#include "toolkit/tool.h"

#include <pthread.h>
#include <stdio.h>

// A runtime's texts are borrowed, so a name is put together for each event, without the heap.
typedef struct {
  size_t length;
  char text[2048];
} label;

static bool has_started, shows_lines;
static ks_series *gangs, *workers, *vector_lanes;

static void put(label *name, const char *text) {
  size_t length = strnlen(text, sizeof name->text - 1 - name->length);
  memcpy(name->text + name->length, text, length);
  name->text[name->length += length] = '\0';
}

static void start_label(label *name, const ks_acc_event *event) {
  name->length = 0;
  put(name, event->title);
  if (!event->subject || !*event->subject) return;
  put(name, event->joint);
  put(name, event->subject);
}

static void put_place(label *name, const ks_acc_event *event) {
  if (event->function && *event->function) {
    put(name, ": ");
    put(name, event->function);
  }
  if (!shows_lines || !event->file || event->line < 1) return;
  char lines[32];
  snprintf(lines, sizeof lines, "} {%d,%d}]", event->line, KS_MAX(event->end_line, 0));
  put(name, " [{");
  put(name, event->file);
  put(name, lines);
}

static ks_thread *enter(void) {
  ks_thread *thread = ks_source_enter();
  if (!thread || has_started) return thread;
  ks_source_leave();
  return NULL;
}

static void begin(const ks_acc_event *event) {
  ks_thread *thread = enter();
  if (!thread) return;
  label name;
  start_label(&name, event);
  if (event->is_implicit) put(&name, " (implicit)");
  put_place(&name, event);
  ks_source_push(thread, KS_ACC, name.text);
  ks_source_leave();
}

static void end(void) {
  ks_thread *thread = enter();
  if (!thread) return;
  ks_source_pop(thread, KS_ACC);
  ks_source_leave();
}

static ks_series *series_of_bytes(const char *name) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static ks_hash_table known;
  uint64_t hash = ks_hash_text(name, 0);
  ks_series *series;
  pthread_mutex_lock(&lock);
  for (ks_probe probe = ks_hash_probe(&known, hash); (series = ks_hash_next(&probe));)
    if (strcmp(series->name, name) == 0) break;
  if (!series && (series = ks_series_create(name, "B")) &&
      !(series->name && ks_hash_add(&known, hash, series)))
    series = NULL;
  pthread_mutex_unlock(&lock);
  return series;
}

static void count_bytes(const ks_acc_event *event, size_t bytes) {
  if (!enter()) return;
  label name;
  start_label(&name, event);
  put(&name, " Bytes");
  ks_series_record(series_of_bytes(name.text), (double)bytes);
  ks_source_leave();
}

static void count_launch(size_t gang_count, size_t worker_count, size_t lane_count) {
  if (!enter()) return;
  ks_series_record(gangs, (double)gang_count);
  ks_series_record(workers, (double)worker_count);
  ks_series_record(vector_lanes, (double)lane_count);
  ks_source_leave();
}

static bool start(const ks_options *options, ks_error *error) {
  shows_lines = options->source_lines;
  gangs = ks_series_create("OpenACC Gangs", "");
  workers = ks_series_create("OpenACC Workers", "");
  vector_lanes = ks_series_create("OpenACC Vector Lanes", "");
  return has_started = true;
}

static const ks_acc_calls calls = {begin, end, count_bytes, count_launch};

static const ks_source source = {.library = "libkscope_openacc.so",
                                 .variable = "ACC_PROFLIB",
                                 .separator = ';',
                                 .calls = &calls,
                                 .calls_size = sizeof calls};

const ks_tool ks_tool_openacc = {
    .name = "openacc",
    .summary = "Adds OpenACC's constructs, launches and transfers to the tree.",
    .source = &source,
    .start = start,
};
