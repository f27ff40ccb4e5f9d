// The memory ledger: what is live in each space, who allocated it, and who held it at the peak.
#pragma once

#include "record/recorder.h"

void ks_ledger_record(ks_thread *thread, ks_memory_event *event);

// The block that holds an address, or with no site the gap between blocks. The answer is good for
// as long as `counter` stays at `count`.
typedef struct {
  uintptr_t start, size;
  const _Atomic uint64_t *counter;
  uint64_t count;
  const ks_site *site;
} ks_extent;

// It looks at every live block, so callers keep the answer.
ks_extent ks_ledger_extent_at(uintptr_t address);

KS_INLINE bool ks_extent_holds(const ks_extent *extent, uintptr_t address) {
  return KS_LIKELY(address - extent->start < extent->size) &&
         KS_LIKELY(KS_GET(*extent->counter) == extent->count);
}
