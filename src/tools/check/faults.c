#include "tools/check/faults.h"

#include "analysis/names.h"
#include "base/buffer.h"
#include "base/printable.h"

#include <pthread.h>

enum { MOST_MESSAGES = 5, MOST_RESERVED = 1000, LONGEST_PATH = 16, LONGEST_LABEL = 200 };

typedef struct {
  ks_fault fault;
  bool is_recorded, is_told, is_reserved;
  ks_warning_count *reserved;
} request;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// Each kind has its own allowance, so that a flood of one cannot hide the message before a hang.
static struct {
  uint64_t hashes[MOST_MESSAGES + 1];
  size_t count;
} told[KS_WARNING_COUNT];
static size_t reserved_count;

static void put_place(ks_buffer *name, const ks_timer *place) {
  const ks_timer *path[LONGEST_PATH];
  size_t length = 0;
  for (; place && length < LONGEST_PATH; place = ks_frame_around(place))
    if (place->kind != KS_OTHER) path[length++] = place;
  ks_put(name, !length ? " at the top level" : place && place->parent ? " in ... > " : " in ");
  while (length-- > 0)
    ks_printf(name, "%.*s%s", LONGEST_LABEL,
              ks_name_alone(path[length]->kind, path[length]->label, false), length ? " > " : "");
}

static void tell(ks_warning_id kind, const char *name) {
  uint64_t hash = ks_hash_text(name, 0);
  size_t count = told[kind].count;
  if (count > MOST_MESSAGES) return;
  for (size_t i = 0; i < count; i++)
    if (told[kind].hashes[i] == hash) return;
  told[kind].hashes[told[kind].count++] = hash;

  ks_buffer rank = {0};
  if (ks_world_size() > 1) ks_printf(&rank, " on rank %d", ks_own_rank());
  if (count < MOST_MESSAGES)
    ks_say("%s%s: %s: %s", ks_warnings[kind].code, ks_buffer_text(&rank), ks_warnings[kind].meaning,
           name);
  else
    ks_say("%s%s: further places are only counted", ks_warnings[kind].code, ks_buffer_text(&rank));
  ks_buffer_free(&rank);
}

static ks_warning_count *reserve(ks_warning_id id, const char *name) {
  if (reserved_count == MOST_RESERVED) return NULL;
  reserved_count++;
  return ks_recorder_new_warning(id, name);
}

static void serve(void *argument) {
  request *wanted = argument;
  const ks_fault *fault = &wanted->fault;
  ks_buffer name = {0};
  ks_printf(&name, "%.*s", LONGEST_LABEL, ks_label_or_placeholder(fault->label));
  put_place(&name, fault->place);
  if (wanted->is_recorded) ks_recorder_warn_times(fault->kind, name.bytes, fault->count);
  if (wanted->is_told) tell(fault->kind, name.bytes);
  if (wanted->is_reserved) wanted->reserved = reserve(fault->kind, name.bytes);
  ks_buffer_free(&name);
}

// A second thread waits here until the first has spoken, so neither can hang the job before that.
static request in_turn(request wanted) {
  ks_guarded_in_turn(&lock, serve, &wanted);
  return wanted;
}

void ks_fault_report(ks_fault fault) {
  in_turn((request){.fault = fault, .is_recorded = true, .is_told = true});
}

void ks_fault_tell(ks_fault fault) { in_turn((request){.fault = fault, .is_told = true}); }

ks_warning_count *ks_fault_reserve(ks_fault fault) {
  return in_turn((request){.fault = fault, .is_reserved = true}).reserved;
}
