// What a node costs, for every ranking, threshold and one-column layout.
#pragma once

#include "profile/profile.h"

// Summed over ranks.
double ks_cost(const ks_node *node);
double ks_self_cost(const ks_node *node);
// On the rank where it is highest.
double ks_worst_cost(const ks_node *node);
// The worst rank over the mean, less one.
double ks_imbalance(const ks_node *node, const ks_profile *profile);
const ks_spread *ks_cost_spread(const ks_node *node);

// The cost of all kernels, each counted once even if they nest.
double ks_kernel_cost(const ks_profile *profile);
