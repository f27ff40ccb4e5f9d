#include "sources/heap/tallies.h"

#include "record/measures.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

// A total that every event changed would make all threads fight over one cache line.
enum { MOST_UNSHARED_BYTES = 16 << 10 };

enum { BLOCKS, BYTES, AMOUNTS };

typedef struct ks_heap_tally {
  struct ks_heap_tally *next;
  ks_timer *timer;
  _Atomic uint64_t counted[KS_HEAP_EVENT_KINDS][AMOUNTS];
  uint64_t recorded[KS_HEAP_EVENT_KINDS][AMOUNTS];
} ks_heap_tally;

static _Atomic(ks_heap_tally *) all_tallies;
static _Alignas(64) _Atomic int64_t shared_bytes;
static const ks_gauge *gauges[KS_HEAP_EVENT_KINDS][AMOUNTS];
static ks_series *size_series[KS_HEAP_EVENT_KINDS], *occupied_series;

static ks_heap_tally *add_tally(ks_hash_table *by_timer, uint64_t hash, ks_timer *timer) {
  ks_heap_tally *tally = calloc(1, sizeof *tally);
  if (!tally || !ks_hash_add(by_timer, hash, tally)) {
    free(tally);
    return NULL;
  }
  tally->timer = timer;
  tally->next = all_tallies;
  while (!atomic_compare_exchange_weak(&all_tallies, &tally->next, tally)) continue;
  return tally;
}

static ks_heap_tally *tally_of(ks_heap_tallies *tallies, ks_timer *timer) {
  ks_heap_tally *tally = tallies->latest;
  if (tally && tally->timer == timer) return tally;
  uint64_t hash = ks_hash_mix((uintptr_t)timer, 0);
  for (ks_probe probe = ks_hash_probe(&tallies->by_timer, hash); (tally = ks_hash_next(&probe));)
    if (tally->timer == timer) return tallies->latest = tally;
  int program_errno = errno;
  tally = add_tally(&tallies->by_timer, hash, timer);
  errno = program_errno;
  return tallies->latest = tally;
}

KS_INLINE void merge(ks_heap_sample *total, ks_heap_sample part) {
  if (!total->count || part.min < total->min) total->min = part.min;
  if (part.max > total->max) total->max = part.max;
  total->count += part.count;
  total->sum += part.sum;
  total->squares += part.squares;
}

KS_INLINE void observe(ks_heap_sample *sample, int64_t bytes) {
  double value = (double)bytes;
  merge(sample, (ks_heap_sample){1, value, value * value, value, value});
}

void ks_heap_tallies_count(ks_heap_tallies *tallies, ks_timer *timer, ks_heap_event event,
                           size_t size) {
  tallies->unshared_bytes += event == KS_HEAP_FREE ? -(int64_t)size : (int64_t)size;
  if (llabs(tallies->unshared_bytes) > MOST_UNSHARED_BYTES) {
    shared_bytes += tallies->unshared_bytes;
    tallies->unshared_bytes = 0;
  }
  int64_t occupied = KS_GET(shared_bytes) + tallies->unshared_bytes;
  observe(&tallies->samples.occupied, KS_MAX(occupied, 0));
  observe(&tallies->samples.sizes[event], (int64_t)size);

  ks_heap_tally *tally = timer ? tally_of(tallies, timer) : NULL;
  if (!tally) return;
  KS_ADD(tally->counted[event][BLOCKS], 1);
  KS_ADD(tally->counted[event][BYTES], size);
}

void ks_heap_samples_add(ks_heap_samples *total, const ks_heap_samples *part) {
  for (size_t event = 0; event < KS_HEAP_EVENT_KINDS; event++)
    if (part->sizes[event].count) merge(&total->sizes[event], part->sizes[event]);
  if (part->occupied.count) merge(&total->occupied, part->occupied);
}

void ks_heap_measures_create(void) {
  static const char *const columns[KS_HEAP_EVENT_KINDS][AMOUNTS] = {
      {"heap allocations", "heap allocated"}, {"heap frees", "heap freed"}};
  for (size_t event = 0; event < KS_HEAP_EVENT_KINDS; event++)
    for (size_t amount = 0; amount < AMOUNTS; amount++)
      gauges[event][amount] =
          ks_gauge_create("Heap", columns[event][amount], amount == BYTES ? "B" : "", KS_MERGE_SUM);
  size_series[KS_HEAP_ALLOCATION] = ks_series_create("Memory: Bytes Allocated", "B");
  size_series[KS_HEAP_FREE] = ks_series_create("Memory: Bytes Freed", "B");
  occupied_series = ks_series_create("Memory: Total Bytes Occupied", "B");
}

static void update_gauges(ks_heap_tally *tally) {
  for (size_t event = 0; event < KS_HEAP_EVENT_KINDS; event++) {
    for (size_t amount = 0; amount < AMOUNTS; amount++) {
      uint64_t counted = KS_GET(tally->counted[event][amount]);
      ks_gauge_record(gauges[event][amount], tally->timer,
                      (double)(counted - tally->recorded[event][amount]));
      tally->recorded[event][amount] = counted;
    }
  }
}

static void update_series(ks_series *series, const ks_heap_sample *sample) {
  if (!series || !sample->count) return;
  double mean = sample->sum / sample->count;
  KS_SET(series->mean, mean);
  KS_SET(series->squared_deviations, fmax(sample->squares - sample->sum * mean, 0));
  KS_SET(series->min, sample->min);
  KS_SET(series->max, sample->max);
  KS_SET(series->count, sample->count);
}

void ks_heap_measures_update(const ks_heap_samples *total) {
  static ks_heap_tally whole_run;
  for (size_t event = 0; event < KS_HEAP_EVENT_KINDS; event++) {
    KS_SET(whole_run.counted[event][BLOCKS], (uint64_t)total->sizes[event].count);
    KS_SET(whole_run.counted[event][BYTES], (uint64_t)total->sizes[event].sum);
    update_series(size_series[event], &total->sizes[event]);
  }
  update_series(occupied_series, &total->occupied);
  update_gauges(&whole_run);
  for (ks_heap_tally *tally = all_tallies; tally; tally = tally->next) update_gauges(tally);
}
