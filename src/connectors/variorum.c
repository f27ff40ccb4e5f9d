// variorum: prints the node's power at the begin and the end of each kernel.
#include "base/file.h"
#include "base/intern.h"
#include "base/library.h"
#include "base/machine.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "connectors/connector.h"
#include "connectors/power_reading.h"
#include "connectors/trial.h"
#include "record/recorder.h"
#include "toolkit/host.h"
#include "toolkit/output.h"
#include "toolkit/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static int (*get_power_json)(char **json);
static struct {
  bool json, text, verbose, rank;
  const char *file_prefix; // NULL for standard output
} shown;
static const char *host;
static long start_time;

// The heading of a sample.
typedef struct {
  const ks_event *event; // NULL at the end of the run
  bool begins;
} occasion;

static void put_power(ks_buffer *out, const char *json) {
  ks_power_reading power = ks_power_reading_of(json);
  if (!shown.verbose) {
    ks_printf(out, "%s: %f\n\n", host, power.node);
    return;
  }
  ks_printf(out, "HostName %s\nTotal Node Power: %f\n", host, power.node);
  for (size_t i = 0, number = 1; i < power.socket_count; i++, number++) {
    ks_printf(out, " Socket %zu Power\n", number);
    ks_printf(out, " CPU Socket %zu: %f\n", number, power.sockets[i].cpu);
    ks_printf(out, " Mem Socket %zu: %f\n", number, power.sockets[i].memory);
    ks_printf(out, " GPU Socket %zu: %f\n", number, power.sockets[i].gpus);
  }
}

static void put_heading(ks_buffer *out, const occasion *when, int rank) {
  if (when->event)
    ks_printf(out, "Kernel %s: %s\n", when->begins ? "begin" : "end",
              ks_printable(when->event->timer->label));
  if (when->begins) ks_printf(out, "Device ID: %u\n", when->event->device);
  if (shown.rank) ks_printf(out, "MPI Rank %d\n", rank);
}

static void append_to_file(int rank, const char *suffix, const ks_buffer *text) {
  static bool has_complained;
  if (!text->size) return;
  const char *path = ks_format("%svariorum-output-mpi-rank-%d%s", shown.file_prefix, rank, suffix);
  int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if ((file < 0 || !ks_write_all(file, text->bytes, text->size)) && !has_complained) {
    ks_say("cannot write %s: %s", path, strerror(errno));
    has_complained = true;
  }
  if (file >= 0) close(file);
}

static void print_sample(void *when) {
  char *json = NULL;
  bool has_reading = get_power_json(&json) == 0 && json;
  int rank = ks_own_rank();
  ks_buffer text = {0}, json_apart = {0};
  put_heading(&text, when, rank);
  if (!has_reading) ks_put(&text, "Variorum gave no reading\n");
  if (has_reading && shown.json)
    ks_put_json_on_one_line(shown.file_prefix ? &json_apart : &text, json);
  if (has_reading && shown.text) put_power(&text, json);
  free(json);
  if (shown.file_prefix) {
    append_to_file(rank, ".txt", &text);
    append_to_file(rank, "-json.txt", &json_apart);
  } else {
    ks_print(STDOUT_FILENO, &text);
  }
  ks_buffer_free(&text);
  ks_buffer_free(&json_apart);
}

// Variorum is not thread-safe. It may also call exit, which comes back here on the same thread.
static void sample(occasion when) {
  static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  if (pthread_mutex_lock(&lock) != 0) return;
  ks_guarded(print_sample, &when);
  pthread_mutex_unlock(&lock);
}

static void begin(void *context, const ks_event *event, uint64_t *note) {
  if (ks_is_kernel(event->timer->kind)) sample((occasion){event, true});
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  if (ks_is_kernel(event->timer->kind)) sample((occasion){event, false});
}

static bool can_read(void) {
  char *json = NULL;
  bool has_reading = get_power_json(&json) == 0 && json;
  free(json);
  return has_reading;
}

static bool open_variorum(ks_error *error) {
  static const char *const files[] = {"libvariorum.so", NULL};
  ks_library library;
  // Releases without this symbol have a call of the same name that takes a Jansson object.
  if (!ks_library_open(&library, "variorum_get_current_version", files, error))
    return KS_FAIL(error, "%s; it needs Variorum 0.6 or later", error->text);
  get_power_json = ks_library_symbol(library, "variorum_get_power_json");
  if (!get_power_json) get_power_json = ks_library_symbol(library, "variorum_get_node_power_json");
  return (get_power_json && ks_succeeds_in_child(can_read)) ||
         KS_FAIL(error, "libvariorum.so cannot read this node's power");
}

static bool read_settings(ks_error *error) {
  const char *type = getenv("KOKKOS_VARIORUM_FUNC_TYPE"), *path = getenv("VARIORUM_OUTPUT_PATH");
  bool both = !type || !*type || ks_same_name(type, "both");
  shown.json = both || ks_same_name(type, "json");
  shown.text = both || ks_same_name(type, "ppower");
  shown.verbose = ks_variable_is_on("VERBOSE", false);
  shown.rank = ks_variable_is_on("VARIORUM_USING_MPI", false);
  if (shown.rank && ks_variable_is_on("RANKED_OUTPUT", false))
    shown.file_prefix = ks_intern(path ? path : "./");
  return shown.json || shown.text ||
         KS_FAIL(error, "KOKKOS_VARIORUM_FUNC_TYPE is '%s', not json, ppower or both", type);
}

static bool start(const ks_options *options, ks_error *error) {
  if (!read_settings(error) || !open_variorum(error) ||
      !ks_connector_listen((ks_listener){.begin = begin, .end = end}, KS_FENCED_BY_DEFAULT, error))
    return false;
  host = ks_host_name();
  start_time = time(NULL);
  ks_announce("Start Time: %ld\n", start_time);
  return true;
}

static void stop(void) {
  sample((occasion){0});
  long end_time = time(NULL);
  ks_announce("End Time: %ld\nStart Time: %ld\nThe kokkos library was alive for %ld seconds.\n",
              end_time, start_time, end_time - start_time);
}

const ks_tool ks_tool_variorum = {
    .name = "variorum",
    .summary = "Prints the node's power, from Variorum, at each kernel's begin and end.",
    .start = start,
    .stop = stop,
};
