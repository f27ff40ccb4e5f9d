#include "tools/check/faults.h"

#include "analysis/names.h"
#include "base/buffer.h"
#include "base/printable.h"
#include "report/parts.h"

#include <pthread.h>

enum { MOST_MESSAGES = 5, MOST_RESERVED = 1000, LONGEST_PATH = 16, LONGEST_LABEL = 200 };

static const char *const codes[KS_FAULT_KIND_COUNT] = {
    [KS_ALLOCATION_IN_KERNEL] = KS_FAULT_PREFIX "allocation-in-kernel",
    [KS_FREE_IN_KERNEL] = KS_FAULT_PREFIX "free-in-kernel",
    [KS_ALIVE_AT_FINALIZE] = KS_FAULT_PREFIX "alive-at-finalize",
    [KS_UNCLOSED_REGION] = KS_FAULT_PREFIX "unclosed-region",
    [KS_EXTRA_POP] = KS_FAULT_PREFIX "extra-pop",
    [KS_MODIFIED_ON_BOTH_SIDES] = KS_FAULT_PREFIX "dual-view",
    [KS_OVERLAPPING_COPY] = KS_FAULT_PREFIX "overlapping-copy",
};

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
} told[KS_FAULT_KIND_COUNT];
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

static void tell(ks_fault_kind kind, const char *name) {
  uint64_t hash = ks_hash_text(name, 0);
  size_t count = told[kind].count;
  if (count > MOST_MESSAGES) return;
  for (size_t i = 0; i < count; i++)
    if (told[kind].hashes[i] == hash) return;
  told[kind].hashes[told[kind].count++] = hash;

  ks_buffer rank = {0};
  if (KS_GET(ks_recorder.header->world_size) > 1)
    ks_printf(&rank, " on rank %d", KS_GET(ks_recorder.header->rank));
  if (count < MOST_MESSAGES)
    ks_say("%s%s: %s: %s", codes[kind], ks_buffer_text(&rank), ks_warning_meaning(codes[kind]),
           name);
  else
    ks_say("%s%s: further places are only counted", codes[kind], ks_buffer_text(&rank));
  ks_buffer_free(&rank);
}

static ks_warning_count *reserve(const char *code, const char *name) {
  if (reserved_count == MOST_RESERVED) return NULL;
  reserved_count++;
  return ks_recorder_new_warning(code, name);
}

static void serve(void *argument) {
  request *wanted = argument;
  const ks_fault *fault = &wanted->fault;
  ks_buffer name = {0};
  ks_printf(&name, "%.*s", LONGEST_LABEL, ks_label_or_stand_in(fault->label));
  put_place(&name, fault->place);
  if (wanted->is_recorded) ks_recorder_warn_times(codes[fault->kind], name.bytes, fault->count);
  if (wanted->is_told) tell(fault->kind, name.bytes);
  if (wanted->is_reserved) wanted->reserved = reserve(codes[fault->kind], name.bytes);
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
