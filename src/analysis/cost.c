#include "analysis/cost.h"

#include <math.h>

double ks_cost(const ks_node *node) { return node->is.time; }

double ks_self_cost(const ks_node *node) { return node->is.self; }

const ks_spread *ks_cost_spread(const ks_node *node) { return &node->is.rank_time; }

double ks_worst_cost(const ks_node *node) { return ks_cost_spread(node)->max; }

double ks_imbalance(const ks_node *node, const ks_profile *profile) {
  double mean = ks_cost(node) / profile->ranks.count;
  return mean > 0 ? fmax(ks_worst_cost(node) / mean - 1, 0) : 0;
}

double ks_kernel_cost(const ks_profile *profile) {
  bool *in_kernel = ks_zeroed(profile->nodes.count, sizeof *in_kernel);
  double cost = 0;
  KS_EACH (node, profile->nodes) {
    bool nested = node->parent != KS_NO_NODE && in_kernel[node->parent];
    in_kernel[node - profile->nodes.at] = nested || ks_is_kernel(node->kind);
    if (ks_is_kernel(node->kind) && !nested) cost += ks_cost(node);
  }
  free(in_kernel);
  return cost;
}
