// Counts of allocations and frees, kept apart from the recorder until a profile is taken. So the
// wrapper takes none of the recorder's locks, and malloc may be called with any of them held.
#pragma once
#include "record/recorder.h"

typedef enum { KS_HEAP_ALLOCATION, KS_HEAP_FREE, KS_HEAP_EVENT_KINDS } ks_heap_event;

typedef struct {
  double count, sum, squares, min, max;
} ks_heap_sample;

typedef struct {
  ks_heap_sample sizes[KS_HEAP_EVENT_KINDS], occupied;
} ks_heap_samples;

// Those of a few threads. The caller guards it.
typedef struct {
  ks_heap_samples samples;
  int64_t unshared_bytes; // what has yet to be added to the process's bytes in use
  ks_hash_table by_timer;
  struct ks_heap_tally *latest;
} ks_heap_tallies;

void ks_heap_tallies_count(ks_heap_tallies *tallies, ks_timer *timer, ks_heap_event event,
                           size_t size);
void ks_heap_samples_add(ks_heap_samples *total, const ks_heap_samples *part);

void ks_heap_measures_create(void);
// Brings the gauges and series up to date. No lane's lock may be held.
void ks_heap_measures_update(const ks_heap_samples *total);
