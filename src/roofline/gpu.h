// The roofline of a run whose kernels are on a GPU.
#pragma once

#include "analysis/gpu_labels.h"
#include "roofline/kernels.h"

// Fills in what was not declared from the label's counters. False if they did not measure it.
bool ks_roofline_take_gpu_counters(ks_roofline_kernel *kernel, const ks_node *node,
                                   const ks_gpu_labels *labels, const ks_profile *profile);
// Takes the GPU's ceilings, if they are known and most of the kernels' time is there.
bool ks_roofline_choose_gpu(ks_roofline *roofline);
