// memory-usage and memory-events. Rows go to their files at once, so the tools hold nothing in
// memory and the last row before an out-of-memory kill is there.
#include "base/file.h"
#include "base/intern.h"
#include "base/kept_file.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/printable.h"
#include "record/recorder.h"
#include "toolkit/host.h"
#include "toolkit/tool.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define MEBIBYTE 1048576.0

typedef struct {
  const char *space; // none for the file of events
  ks_kept_file kept; // closed after a failure
} log_file;

static pthread_mutex_t lock =
    PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; // a signal handler may finalize
static KS_ARRAY(log_file) files;
static const char *stem;
static bool logs_events;

static void append(log_file *file, ks_buffer *row) {
  if (file->kept.path) {
    int descriptor = ks_kept_file_descriptor(&file->kept);
    if (descriptor < 0 || !ks_write_all(descriptor, row->bytes, row->size)) {
      int cause = errno;
      ks_say("cannot write %s: %s; it ends here", ks_path_shown(file->kept.path), strerror(cause));
      ks_kept_file_close(&file->kept);
    }
  }
  ks_buffer_free(row);
}

static const char *usage_path(const char *space) {
  ks_buffer name = {0};
  ks_put_printable(&name, space);
  for (size_t i = 0; i < name.size; i++)
    if (name.bytes[i] == '/') name.bytes[i] = '_';
  return ks_format("%s-%s.memspace_usage", stem, ks_buffer_intern(&name));
}

static log_file *file_for(const char *space) {
  KS_EACH (file, files)
    if (file->space == space) return file;
  const char *path = space ? usage_path(space) : ks_format("%s.mem_events", stem);
  log_file added = {.space = space};
  if (!ks_kept_file_create(&added.kept, path))
    ks_say("cannot write %s: %s", ks_path_shown(path), strerror(errno));
  ks_buffer heading = {0};
  if (space)
    ks_printf(&heading, "# Space %s\n# Time(s)  Size(MB)   HighWater(MB)   HighWater-Process(MB)\n",
              ks_printable(space));
  else
    ks_put(&heading, "# Memory Events\n# Time     Ptr                  Size        MemSpace      "
                     "Op         Name\n");
  append(&added, &heading);
  KS_APPEND(files, added);
  return &files.at[files.count - 1];
}

static double seconds_since_init(void) {
  return (double)(ks_clock_nanoseconds() - ks_recorded()->origin.nanoseconds) * 1e-9;
}

static void write_memory(void *argument) {
  const ks_memory_event *event = argument;
  double now = seconds_since_init();
  ks_buffer row = {0};
  if (logs_events) {
    ks_printf(&row, "%lf %16p %14lld %16s %s ", now, event->pointer,
              (long long)(event->is_release ? -event->bytes : event->bytes),
              ks_printable(event->space), event->is_release ? "DeAllocate" : "Allocate  ");
    ks_put_printable(&row, event->label);
    ks_put(&row, "\n");
    append(file_for(NULL), &row);
  }
  if (!event->is_counted) return;
  ks_printf(&row, "%lf %.1lf %.1lf %.1lf\n", now, (double)event->live / MEBIBYTE,
            (double)event->peak / MEBIBYTE, (double)ks_peak_resident_bytes() / MEBIBYTE);
  append(file_for(ks_intern(event->space)), &row);
}

static void write_push(void *label) {
  ks_buffer row = {0};
  ks_printf(&row, "%lf PushRegion ", seconds_since_init());
  ks_put_printable(&row, label);
  ks_put(&row, " {\n");
  append(file_for(NULL), &row);
}

static void write_pop(void *unused) {
  ks_buffer row = {0};
  ks_printf(&row, "%lf } PopRegion \n", seconds_since_init());
  append(file_for(NULL), &row);
}

static void in_turn(void (*write_row)(void *), const void *argument) {
  ks_guarded_in_turn(&lock, write_row, (void *)argument);
}

static void memory(void *context, const ks_memory_event *event) { in_turn(write_memory, event); }

static void begin(void *context, const ks_event *event, uint64_t *note) {
  if (logs_events && event->timer->kind == KS_REGION) in_turn(write_push, event->timer->label);
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  if (logs_events && event->timer->kind == KS_REGION) in_turn(write_pop, NULL);
}

static bool start_usage(const ks_options *options, ks_error *error) {
  if (stem) return true; // both tools are on
  stem = ks_path_absolute(ks_host_and_pid(getpid()));
  return ks_recorder_listen((ks_listener){.begin = begin, .end = end, .memory = memory}, error);
}

static bool start_events(const ks_options *options, ks_error *error) {
  ks_announce("KokkosP: MemoryEvents loaded (sequence: %d, version: %llu)\n", ks_host_sequence(),
              (unsigned long long)ks_host_version());
  logs_events = true;
  return start_usage(options, error) && file_for(NULL);
}

const ks_tool ks_tool_memory_usage = {
    .name = "memory-usage",
    .summary = "Writes each space's use over time to HOST-PID-SPACE.memspace_usage.",
    .needs_no_tree = true,
    .start = start_usage,
};

const ks_tool ks_tool_memory_events = {
    .name = "memory-events",
    .summary = "Does the same, and writes each allocation and region to HOST-PID.mem_events.",
    .needs_no_tree = true,
    .start = start_events,
};
