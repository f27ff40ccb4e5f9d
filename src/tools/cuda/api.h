// What the tool cuda-api records beside the calls themselves.
#pragma once

#include "tools/cuda/cupti_plugin.h"

// Adds the tool's wishes, if it is running.
void ks_cuda_api_configure(ks_cuda_client *client);
void ks_cuda_api_note_shape(ks_timer *timer, const ks_kernel_shape *shape);
