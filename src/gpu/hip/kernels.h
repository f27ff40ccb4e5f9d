// The GPUs and the kernels that rocprofiler-sdk's records refer to by id.
#pragma once

#include "gpu/backend.h"
#include "gpu/hip/sdk.h"

// While the tool initializes. It follows code objects from then on, since some load before Kokkos.
bool ks_hip_kernels_start(ks_error *error);

// A GPU's place among the GPUs, or -1 for another agent.
int ks_hip_device_of(uint64_t agent);
// Describes a GPU to the core, the first time that it is named.
void ks_hip_introduce(uint32_t device, const ks_gpu_client *client);
// Gives the work its kind and name. HIP does some copies and all memsets with kernels of its own.
void ks_hip_describe(const ks_sdk_dispatch *dispatch, ks_device_work *work, ks_kernel_shape *shape);
