// What the launcher tells a plug-in that its runtime starts before Kokkos has loaded kscope.
#pragma once

// Set if the runtime's calls are wanted, and if its driver's are.
#define KS_EARLY_CALLS "_KSCOPE_GPU_CALLS"
#define KS_EARLY_DRIVER_CALLS "_KSCOPE_GPU_DRIVER_CALLS"
// The names of hardware counters, with commas between.
#define KS_EARLY_COUNTERS "_KSCOPE_GPU_COUNTERS"

// Adds an item to the list in a variable, unless it is there. In the launcher.
void ks_early_list(const char *variable, char separator, const char *item);
