// The command with which Nsight Compute profiles one launch of a label and nothing else.
#pragma once

#include "analysis/gpu_labels.h"

// For a shell. NULL if the label did not run under CUDA.
const char *ks_ncu_command(const ks_profile *profile, const ks_gpu_label *label);
