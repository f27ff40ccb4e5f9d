// With --untied a frame may end on another thread than it began on. Threads then reach into each
// other's stacks, so every event takes one lock.
#pragma once
#include "record/recorder.h"

void ks_untied_set_locked(bool is_locked);

KS_INLINE void ks_untied_lock(const ks_thread *thread) {
  if (!KS_LIKELY(!thread->is_untied)) ks_untied_set_locked(true);
}

KS_INLINE void ks_untied_unlock(const ks_thread *thread) {
  if (!KS_LIKELY(!thread->is_untied)) ks_untied_set_locked(false);
}
