// What this machine is, for keying what was measured on it. For code that runs under ks_guarded.
#pragma once

#include <stdint.h>

// From the first line of the form "key : value", or NULL.
const char *ks_proc_value_in(const char *path, const char *key);
// Printable. The second is empty without an NVIDIA GPU.
const char *ks_processor_model(void);
const char *ks_gpu_model(void);

const char *ks_host_name(void);
// Of this process, or of its parent when it started if that was more. Needs no guard.
uint64_t ks_peak_resident_bytes(void);
