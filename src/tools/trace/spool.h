// The trace file, and the buffers that feed it. A buffer has one writer, which takes no lock until
// it is full. A background thread writes out what has been published, so a crash loses little.
#pragma once
#include "base/diagnostics.h"
#include "profile/arena_view.h"

// May choose a numbered name, if another process of the run has taken this one.
bool ks_spools_open(const char **path, const char *run_id, ks_error *error);
ks_spool *ks_spool_create(void); // NULL when the arena is full
void ks_spools_flush(void);
void ks_spools_close(void);
// Adds what a dead process had not yet written.
void ks_spools_rescue(ks_arena_view view, double end_date);

void ks_spool_empty(ks_spool *spool);

// Where `size` bytes may be put, and then published.
KS_INLINE uint8_t *ks_spool_room(ks_spool *spool, size_t size) {
  if (!KS_LIKELY(KS_GET(spool->filled) % KS_SPOOL_SIZE + size < KS_SPOOL_SIZE))
    ks_spool_empty(spool);
  return spool->bytes + KS_GET(spool->filled) % KS_SPOOL_SIZE;
}

KS_INLINE void ks_spool_publish(ks_spool *spool, const uint8_t *start, const uint8_t *end) {
  KS_PUBLISH(spool->filled, KS_GET(spool->filled) + (uint64_t)(end - start));
}
