// What the tool cuda-api records beside the calls themselves.
#pragma once

#include "gpu/backend.h"

// Asks for calls and allocations, if the tool is running.
void ks_gpu_api_configure(ks_gpu_client *client);
void ks_gpu_api_note_shape(ks_timer *timer, const ks_kernel_shape *shape);
