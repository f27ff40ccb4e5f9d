// A lock for a few dozen instructions: one exchange to take it and a plain store to release it.
#pragma once

#include "base/compiler.h"

#include <sched.h>

typedef _Atomic bool ks_spinlock;

KS_INLINE void ks_spin_lock(ks_spinlock *lock) {
  while (!KS_LIKELY(!atomic_exchange_explicit(lock, true, memory_order_acquire)))
    while (KS_GET(*lock)) sched_yield(); // the holder may be waiting for this core
}

KS_INLINE void ks_spin_unlock(ks_spinlock *lock) { KS_PUBLISH(*lock, false); }
