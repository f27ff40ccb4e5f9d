// Hardware counters round each kernel, for which rocprofiler-sdk runs one kernel at a time.
#pragma once

#include "gpu/backend.h"

// While the tool initializes. `client` is read once the context has been started.
bool ks_hip_counters_configure(uint64_t context, const char *names,
                               const ks_gpu_client *const *client, ks_error *error);
