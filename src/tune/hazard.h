#pragma once
#include "record/recorder.h"
#include "tune/contexts.h"

// Ends the program if Kokkos is about to compute a wrong result, whatever the request is answered
// with. `thread` is NULL if kscope is not recording.
void ks_stop_unless_safe(const ks_thread *thread, const ks_request *request, bool is_kokkos_fixed);
