#include "profile/dat.h"

#include "base/intern.h"
#include "base/printable.h"
#include "profile/merge.h"

#include <math.h>
#include <string.h>

// In the order of the file's type numbers. Later releases of the timer have a fifth.
static const ks_kind kinds[] = {KS_FOR, KS_REDUCE, KS_SCAN, KS_REGION, KS_SINGLE};

typedef struct __attribute__((packed)) {
  uint32_t size_of_rest, label_size;
} head;

typedef struct __attribute__((packed)) {
  uint64_t calls;
  double seconds, squared_seconds;
  uint32_t type;
} tail;

enum { SIZE_BESIDE_LABEL = sizeof(uint32_t) + sizeof(tail) };

void ks_dat_put_record(ks_buffer *out, const ks_dat_record *record) {
  const char *label =
      ks_label_or_placeholder(record->label);        // upstream's readers drop an empty one
  uint32_t size = (uint32_t)strlen(label), type = 0; // older readers know a single as a for
  for (uint32_t i = 0; kinds[i] != KS_SINGLE; i++)
    if (kinds[i] == record->kind) type = i;
  ks_put_bytes(out, &(head){SIZE_BESIDE_LABEL + size, size}, sizeof(head));
  ks_put(out, label);
  ks_put_bytes(out,
               &(tail){(uint64_t)record->calls, record->seconds, record->squared_seconds, type},
               sizeof(tail));
}

static bool is_duration(double seconds) { return seconds >= 0 && seconds < 1e30; }

static void add_record(ks_profile *profile, const char *label, tail record) {
  double calls = (double)record.calls, mean = calls > 0 ? record.seconds / calls : 0;
  uint32_t node =
      ks_profile_node(profile, KS_NO_NODE, ks_intern(ks_kind_name(kinds[record.type])), label);
  ks_figures *is = &profile->nodes.at[node].is;
  ks_figures_add(
      is, &(ks_figures){.calls = calls,
                        .time = record.seconds,
                        .self = record.seconds,
                        .stddev = calls > 0
                                      ? sqrt(fmax(record.squared_seconds / calls - mean * mean, 0))
                                      : 0});
  is->rank_time = ks_spread_of(is->time, 0);
}

bool ks_dat_parse(ks_profile *profile, const ks_buffer *content, ks_error *error) {
  double elapsed = -1;
  if (content->size >= sizeof elapsed) memcpy(&elapsed, content->bytes, sizeof elapsed);
  if (!is_duration(elapsed))
    return KS_FAIL(error, "not a kernel timer file: it does not start with a run time");
  ks_ranks_add(&profile->ranks, (ks_rank_span){0, 0});
  profile->run = (ks_run){.complete = true,
                          .world_size = 1,
                          .timing = KS_TIMING_FENCE,
                          .elapsed = elapsed,
                          .elapsed_sum = elapsed};

  for (size_t at = sizeof elapsed; at < content->size;) {
    head start = {0};
    tail rest;
    size_t left = content->size - at;
    memcpy(&start, content->bytes + at, KS_MIN(sizeof start, left));
    if (left >= sizeof start &&
        start.size_of_rest != (uint64_t)start.label_size + SIZE_BESIDE_LABEL)
      return KS_FAIL(error, "not a kernel timer file: the lengths at byte %zu disagree", at);
    if (left < sizeof start + start.label_size + sizeof rest)
      return KS_FAIL(error, "truncated: the record at byte %zu runs past the end", at);
    const char *label = content->bytes + at + sizeof start;
    memcpy(&rest, label + start.label_size, sizeof rest);
    if (rest.type >= KS_COUNT(kinds) || !is_duration(rest.seconds) ||
        !is_duration(rest.squared_seconds))
      return KS_FAIL(error, "the record at byte %zu has an unknown type or an impossible time", at);
    add_record(profile, ks_intern_bytes(label, start.label_size), rest);
    at += sizeof start + start.label_size + sizeof rest;
  }
  return true;
}
