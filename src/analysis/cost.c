#include "analysis/cost.h"

#include <math.h>

static bool does_work(const ks_node *node) {
  return ks_kind_is(node->kind, KS_IS_WORK) &&
         (!node->is.on_host || ks_is_on_host_and_device(node));
}

// What a label's calls on the host add to the device time of its other calls.
static double host_share(const ks_node *node) {
  return ks_is_on_host_and_device(node) ? node->is.host_time : 0;
}

// A region that only launches ends long before its work does, and one that waits lasts as long.
bool ks_costs_device_time(const ks_node *node) {
  return node->is.device_time > (does_work(node) ? 0 : node->is.time);
}

double ks_cost(const ks_node *node) {
  return ks_costs_device_time(node) ? node->is.device_time + host_share(node) : node->is.time;
}

double ks_mean_cost(const ks_node *node) {
  double nested =
      ks_costs_device_time(node) ? node->is.recursive_device_time : node->is.recursive_time;
  return node->is.calls > 0 ? (ks_cost(node) + nested) / node->is.calls : 0;
}

double ks_longest_cost(const ks_node *node) {
  const double rounding = 1 - 1e-6;
  if (!ks_costs_device_time(node)) return node->is.max;
  double longest = fmax(node->is.device_max, host_share(node) > 0 ? node->is.max : 0);
  return longest >= ks_mean_cost(node) * rounding ? longest : NAN;
}

double ks_self_cost(const ks_node *node) {
  return does_work(node) && node->is.device_time > 0 ? node->is.device_self + host_share(node)
                                                     : node->is.self;
}

const ks_spread *ks_cost_spread(const ks_node *node) {
  return ks_costs_device_time(node) ? &node->is.rank_device_time : &node->is.rank_time;
}

double ks_worst_cost(const ks_node *node) {
  const ks_spread *spread = ks_cost_spread(node);
  return spread->max + host_share(node) / KS_MAX(spread->ranks, 1);
}

double ks_imbalance(const ks_node *node, const ks_profile *profile) {
  double mean = ks_cost(node) / profile->ranks.count;
  return mean > 0 ? fmax(ks_worst_cost(node) / mean - 1, 0) : 0;
}

void ks_each_outer_kernel(const ks_profile *profile,
                          void (*visit)(const ks_node *node, void *context), void *context) {
  bool *in_kernel = ks_zeroed(profile->nodes.count, sizeof *in_kernel);
  KS_EACH (node, profile->nodes) {
    bool nested = node->parent != KS_NO_NODE && in_kernel[node->parent];
    bool is_kernel = ks_is_any_kernel(node->kind);
    in_kernel[node - profile->nodes.at] = nested || is_kernel;
    if (is_kernel && !nested) visit(node, context);
  }
  free(in_kernel);
}

static void add_cost(const ks_node *node, void *total) { *(double *)total += ks_cost(node); }

double ks_kernel_cost(const ks_profile *profile) {
  double cost = 0;
  ks_each_outer_kernel(profile, add_cost, &cost);
  return cost;
}
