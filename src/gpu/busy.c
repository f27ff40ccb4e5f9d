#include "gpu/busy.h"

#include <string.h>

static void forget_older_half(ks_busy *busy) {
  const size_t half = KS_BUSY_SPANS / 2;
  busy->forgotten_until = busy->spans[half - 1].end;
  busy->count -= half;
  memmove(busy->spans, busy->spans + half, busy->count * sizeof(ks_span));
}

static size_t first_starting_after(const ks_busy *busy, uint64_t time) {
  size_t low = 0, high = busy->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (busy->spans[middle].start > time)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

uint64_t ks_busy_add(ks_busy *busy, ks_span span) {
  if (busy->count == KS_BUSY_SPANS) forget_older_half(busy);
  span.start = KS_MAX(span.start, busy->forgotten_until);
  if (span.end <= span.start) return 0;

  size_t after = first_starting_after(busy, span.end), first = after;
  uint64_t covered = 0;
  for (; first > 0 && busy->spans[first - 1].end >= span.start; first--) {
    ks_span touched = busy->spans[first - 1];
    covered += touched.end - touched.start;
    span = (ks_span){KS_MIN(span.start, touched.start), KS_MAX(span.end, touched.end)};
  }
  memmove(busy->spans + first + 1, busy->spans + after, (busy->count - after) * sizeof span);
  busy->spans[first] = span;
  busy->count = busy->count + 1 - (after - first);
  return span.end - span.start - covered;
}
