// Hardware counters that a back end reads round each kernel, as columns of the frame that launched
// it.
#pragma once

#include "gpu/backend.h"

void ks_launch_counters_configure(ks_gpu_client *client);
