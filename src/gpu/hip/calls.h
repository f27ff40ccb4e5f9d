// HIP's calls as frames, with its allocations, and HSA's calls beneath them.
#pragma once

#include "gpu/backend.h"

// While the tool initializes. `client` is read once the context has been started.
bool ks_hip_calls_configure(uint64_t context, bool with_driver, const ks_gpu_client *const *client,
                            ks_error *error);
