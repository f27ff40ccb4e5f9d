// What this machine is, for keying what was measured on it. For code that runs under ks_guarded.
#pragma once

// Both are empty if they cannot be told.
const char *ks_processor_model(void);
const char *ks_gpu_model(void);
