// The size of each allocation and copy as a counter, under APEX's names.
#include "base/intern.h"
#include "record/measures.h"
#include "toolkit/tool.h"

#include <pthread.h>

typedef struct {
  const ks_memory_event *memory;
  const ks_event *event;
} occasion;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_map all_series;

static void count(const char *name, const char *unit, double value) {
  size_t *series = ks_map_at(&all_series, (ks_key){.first = name});
  if (!*series) *series = (uintptr_t)ks_series_create(name, unit);
  ks_series_record((ks_series *)*series, value);
}

static void record(void *argument) {
  const occasion *on = argument;
  const ks_copy *copy = on->event ? on->event->copy : NULL;
  if (on->memory)
    count(ks_format("Kokkos %s data, %s: Bytes", on->memory->space, on->memory->label), "B",
          (double)on->memory->bytes);
  else if (copy)
    count(ks_format("Kokkos deep copy: %s %s -> %s %s: Bytes", copy->route.from_space,
                    copy->route.from_label, copy->route.to_space, copy->route.to_label),
          "B", (double)copy->bytes);
  else
    count(ks_intern(on->event->timer->label), "", 0);
}

static void in_turn(occasion on) { ks_guarded_in_turn(&lock, record, &on); }

static void memory(void *context, const ks_memory_event *event) {
  if (!event->is_release && event->is_counted) in_turn((occasion){.memory = event});
}

static void begin(void *context, const ks_event *event, uint64_t *note) {
  if (event->copy) in_turn((occasion){.event = event});
}

static void instant(void *context, const ks_event *event) {
  if (event->timer->kind == KS_MARK) in_turn((occasion){.event = event});
}

static bool start(const ks_options *options, ks_error *error) {
  return ks_recorder_listen((ks_listener){.begin = begin, .instant = instant, .memory = memory},
                            error);
}

const ks_tool ks_tool_kokkos_counters = {
    .name = "kokkos-counters",
    .summary = "Adds a counter for the size of each View and each deep copy, and for each mark.",
    .start = start,
};
