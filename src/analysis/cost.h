// What a node costs, for every ranking, threshold and one-column layout.
#pragma once

#include "profile/profile.h"

// Device kernels and copies cost their time on the GPU if they have any. Others cost the longer of
// the two.
bool ks_costs_device_time(const ks_node *node);
// Summed over ranks.
double ks_cost(const ks_node *node);
double ks_self_cost(const ks_node *node);
double ks_mean_cost(const ks_node *node); // of one call
// NAN if it is unknown, as where only single operations on a GPU were measured.
double ks_longest_cost(const ks_node *node);
// On the rank where it is highest.
double ks_worst_cost(const ks_node *node);
// The worst rank over the mean, less one.
double ks_imbalance(const ks_node *node, const ks_profile *profile);
const ks_spread *ks_cost_spread(const ks_node *node);

// Visits the kernels that are inside no other: Kokkos's, and those launched without it.
void ks_each_outer_kernel(const ks_profile *profile,
                          void (*visit)(const ks_node *node, void *context), void *context);
// The cost of all kernels, each counted once even if they nest.
double ks_kernel_cost(const ks_profile *profile);
