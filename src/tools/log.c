// The kernel logger. Each event is one write, made before the event goes on, so the log is complete
// whenever the program dies.
#include "base/printable.h"
#include "record/recorder.h"
#include "toolkit/host.h"
#include "toolkit/output.h"
#include "toolkit/tool.h"

#include <pthread.h>
#include <unistd.h>

enum { DEEPEST_STACK = 256 };

static bool is_diffable;
static _Atomic uint64_t next_id;

typedef struct {
  const ks_event *event;
  const ks_memory_event *memory;
  uint64_t id;
  ks_buffer text;
} entry;

static void put_prefix(ks_buffer *text) {
  if (ks_world_size() > 1) ks_printf(text, "[%d] ", ks_own_rank());
  ks_put(text, "KokkosP: ");
}

static void put_labelled_line(ks_buffer *text, size_t indent, const char *words,
                              const char *label) {
  put_prefix(text);
  ks_put_repeated(text, ' ', indent);
  ks_put(text, words);
  ks_put_printable(text, label);
  ks_put(text, "\n");
}

static void put_pointer(ks_buffer *text, const char *title, const void *pointer) {
  ks_printf(text, " %s %p", title, is_diffable ? NULL : pointer);
}

// A pipe keeps only short writes whole, so threads take turns.
static void emit(ks_buffer *text) {
  static pthread_mutex_t lock =
      PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; // a signal handler may finalize
  if (!text->size) return;
  pthread_mutex_lock(&lock);
  ks_print(STDOUT_FILENO, text);
  pthread_mutex_unlock(&lock);
  ks_buffer_free(text);
}

static void put_stack(ks_buffer *text, const ks_timer *timer) {
  const char *regions[DEEPEST_STACK];
  size_t count = 0;
  for (const ks_timer *outer = timer->parent; outer && count < DEEPEST_STACK; outer = outer->parent)
    if (outer->kind == KS_REGION) regions[count++] = outer->label;
  for (size_t depth = 0; depth < count; depth++)
    put_labelled_line(text, 2 * depth, "", regions[count - 1 - depth]);
  put_labelled_line(text, 2 * count + 4, "", timer->label);
}

static void put_copy(ks_buffer *text, const ks_copy *copy) {
  put_prefix(text);
  ks_printf(text, "DeepCopy<%s,%s> DST(name: ", ks_printable(copy->route.to_space),
            ks_printable(copy->route.from_space));
  ks_put_printable(text, copy->route.to_label);
  put_pointer(text, "pointer:", copy->to);
  ks_put(text, ") SRC(name: ");
  ks_put_printable(text, copy->route.from_label);
  put_pointer(text, "pointer", copy->from);
  ks_printf(text, ") Size: %llu\n", (unsigned long long)copy->bytes);
}

static bool has_id(ks_kind kind) { return ks_kind_is(kind, KS_HAS_DEVICE); }

static void write_begin(void *argument) {
  entry *e = argument;
  const ks_timer *timer = e->event->timer;
  if (timer->kind == KS_REGION)
    put_labelled_line(&e->text, 0, "Entering profiling region: ", timer->label);
  if (timer->kind == KS_COPY) put_copy(&e->text, e->event->copy);
  if (has_id(timer->kind)) {
    put_prefix(&e->text);
    ks_printf(&e->text, timer->kind == KS_FENCE ? "Executing %s" : "Executing parallel-%s kernel",
              ks_kind_name(timer->kind));
    ks_printf(&e->text, " on device %d with unique execution identifier %llu\n",
              (int)e->event->device, (unsigned long long)e->id);
    put_stack(&e->text, timer);
  }
  emit(&e->text);
}

static void write_end(void *argument) {
  entry *e = argument;
  const ks_timer *timer = e->event->timer;
  if (timer->kind == KS_REGION)
    put_labelled_line(&e->text, 0, "Exiting profiling region: ", timer->label);
  if (has_id(timer->kind)) {
    put_prefix(&e->text);
    ks_printf(&e->text, "Execution of %s %llu is completed.\n",
              timer->kind == KS_FENCE ? "fence" : "kernel", (unsigned long long)e->id);
  }
  emit(&e->text);
}

static void write_memory(void *argument) {
  entry *e = argument;
  put_prefix(&e->text);
  ks_printf(&e->text, "%s<%s> name: ", e->memory->is_release ? "Deallocate" : "Allocate",
            ks_printable(e->memory->space));
  ks_put_printable(&e->text, e->memory->label);
  put_pointer(&e->text, "pointer:", e->memory->pointer);
  ks_printf(&e->text, " size: %llu\n", (unsigned long long)e->memory->bytes);
  emit(&e->text);
}

static void begin(void *context, const ks_event *event, uint64_t *id) {
  if (has_id(event->timer->kind) && !is_diffable) *id = next_id++;
  ks_guarded(write_begin, &(entry){.event = event, .id = *id});
}

static void end(void *context, const ks_event *event, uint64_t *id) {
  ks_guarded(write_end, &(entry){.event = event, .id = *id});
}

static void memory(void *context, const ks_memory_event *event) {
  ks_guarded(write_memory, &(entry){.memory = event});
}

static void write_line(const char *words, const char *more) {
  ks_buffer text = {0};
  put_labelled_line(&text, 0, words, more);
  emit(&text);
}

static bool start(const ks_options *options, ks_error *error) {
  is_diffable =
      options->log_diffable || ks_variable_is_on("KOKKOS_TOOLS_LOGGER_SUPPRESS_COUNTS", false);
  ks_host_require_fences(
      KS_FENCES_ON_DEVICES); // so that a kernel that faults is the last one begun
  write_line("Kernel Logger Library Initialized ", ks_sequence_text());
  return ks_recorder_listen((ks_listener){.begin = begin, .end = end, .memory = memory}, error);
}

static void stop(void) {
  if (ks_kokkos_has_finalized()) write_line("Kokkos library finalization called.", "");
}

const ks_tool ks_tool_log = {
    .name = "log",
    .summary =
        "Prints each kernel, fence, region, allocation and copy to standard output as it happens.",
    .needs_no_tree = true,
    .start = start,
    .stop = stop,
};
