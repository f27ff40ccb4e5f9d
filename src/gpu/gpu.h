// Device timing and the tool cuda-api, which share the one GPU back end of a process.
#pragma once

#include "catalog/kinds.h"
#include "catalog/options.h"

// In the launcher, for a program that links these libraries.
void ks_gpu_prepare(const ks_options *options, const ks_strings *libraries);

void ks_gpu_configure(const ks_options *options);
// Short, frequent operations may be timed in bursts.
void ks_gpu_allow_estimates(void);
// For each event on a device, one at a time. The back end starts at the first, if timing or the
// tool needs it. True if records will come from this kind of device; if they cannot, says why once.
bool ks_gpu_start(ks_backend backend, bool for_timing);
bool ks_gpu_is_running(void);
// Waits a little for outstanding work, but never hangs with the GPU, nor twice for one record.
void ks_gpu_flush(void);
void ks_gpu_stop(void);
