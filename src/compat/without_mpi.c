#include "compat/without_mpi.h"

#include "analysis/invert.h"
#include "profile/merge.h"
#include "profile/metrics.h"

ks_profile ks_without_mpi(const ks_profile *profile) {
  ks_profile rest = ks_profile_like(profile);
  rest.run.complete = profile->run.complete;
  uint32_t *moved = ks_zeroed(profile->nodes.count, sizeof *moved);
  KS_EACH (node, profile->nodes) {
    uint32_t parent = node->parent == KS_NO_NODE ? KS_NO_NODE : moved[node->parent];
    uint32_t index = moved[node - profile->nodes.at] =
        node->kind == KS_MPI ? parent : ks_profile_node(&rest, parent, node->kind_name, node->name);
    if (node->kind != KS_MPI) {
      rest.nodes.at[index].route = node->route;
      ks_figures_add(&rest.nodes.at[index].is, &node->is);
    } else if (parent != KS_NO_NODE) {
      rest.nodes.at[parent].is.self += node->is.self;
    }
  }
  KS_EACH (value, profile->values) {
    bool is_of_run = value->node == KS_NO_NODE;
    if (is_of_run || profile->nodes.at[value->node].kind != KS_MPI)
      ks_profile_add_value(&rest, (ks_metric_value){value->metric,
                                                    is_of_run ? KS_NO_NODE : moved[value->node],
                                                    value->value});
  }
  KS_EACH (counter, profile->counters) KS_APPEND(rest.counters, *counter);
  ks_profile_derive(&rest);
  free(moved);
  return rest;
}
