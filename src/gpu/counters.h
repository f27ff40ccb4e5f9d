// The tool gpu-counters: a device's counters are sampled in bursts, and each sample goes to the
// kernels that ran meanwhile.
#pragma once

#include "gpu/backend.h"

// Asks for counters, if the tool is running.
void ks_counters_configure(ks_gpu_client *client);
// Joins the samples whose kernels have been reported; with `is_last`, all.
void ks_counters_settle(bool is_last);
void ks_counters_stop(void);
