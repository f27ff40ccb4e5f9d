// With --untied a frame may end on another thread than it began on. Threads then reach into each
// other's stacks, so every event takes one lock.
#pragma once
#include "record/recorder.h"

#include <pthread.h>

extern pthread_mutex_t ks_untied_mutex;

KS_INLINE void ks_untied_lock(void) {
  if (!KS_LIKELY(!ks_recorder.is_untied)) pthread_mutex_lock(&ks_untied_mutex);
}

KS_INLINE void ks_untied_unlock(void) {
  if (!KS_LIKELY(!ks_recorder.is_untied)) pthread_mutex_unlock(&ks_untied_mutex);
}
