// The program that kscope doctor --gpu profiles: it plays Kokkos, on a real GPU.
#pragma once

#include "cli/gpu_check/vendor.h"

// A kernel with the first label and a number waits for its work inside its frame, as in fence
// timing. Those with the second are only launched.
#define KS_CHECK_FENCED "fenced "
#define KS_CHECK_UNFENCED "unfenced"
enum { KS_CHECK_LAUNCHES = 21, KS_CHECK_FOUND_NO_GPU = 77 };

// Prints the device's name, and what went wrong. Returns the exit status.
int ks_check_workload(const ks_check_vendor *vendor);
