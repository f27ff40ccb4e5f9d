// The life of the library in a program: start at the first event, finish exactly once, and stay
// harmless before, after and in a forked child.
#pragma once

#include "record/recorder.h"

void ks_session_load(void);
bool ks_session_has_kokkos(void);
// Starts the session if it is due. False if kscope is not recording.
bool ks_session_start(void);

static inline ks_thread *ks_session_thread(void) {
  ks_thread *thread = ks_recorder_active_thread();
  return KS_LIKELY(thread) || !ks_session_start() ? thread : ks_recorder_thread();
}

void ks_session_finalize(void);
// Ends a session that has not started, with no report.
void ks_session_cancel(void);
