// What this machine is, for keying what was measured on it. For code that runs under ks_guarded.
#pragma once

// From the first line of the form "key : value", or NULL.
const char *ks_proc_value_in(const char *path, const char *key);
// Printable. The second is empty without an NVIDIA GPU.
const char *ks_processor_model(void);
const char *ks_gpu_model(void);
