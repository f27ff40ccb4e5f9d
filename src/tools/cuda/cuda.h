// Device timing for CUDA, and the tool cuda-api, which share the one CUPTI subscription of a
// process.
#pragma once

#include "base/compiler.h"

// For each event with a Cuda device id, one at a time. CUPTI starts at the first, if timing or the
// tool needs it. True if GPU records will come; if they cannot, says why once.
bool ks_cuda_start(bool for_timing);
bool ks_cuda_is_running(void);
// Waits a little for outstanding work, but never hangs with the GPU.
void ks_cuda_flush(void);
void ks_cuda_stop(void);
// While set, this thread's CUDA calls are kscope's own.
void ks_cuda_hide_calls(bool hide);
