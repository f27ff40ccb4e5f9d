#include "analysis/costliest.h"

#include "analysis/cost.h"

static void add_labels(ks_costliest *all, const ks_profile *profile) {
  ks_part *parts = ks_profile_parts(profile);
  ks_map places = {0};
  KS_EACH (node, profile->nodes) {
    ks_part own = parts[ks_index_of(profile, node)],
            outer = node->parent == KS_NO_NODE ? KS_PART_HOST : parts[node->parent];
    bool is_work = own != KS_PART_HOST || ks_kind_is(node->kind, KS_IS_ON_GPU);
    if (!is_work || (outer != KS_PART_HOST && node->kind != KS_MPI)) continue;
    size_t *place = ks_map_at(&places, (ks_key){node->name, node->kind_name, 0});
    KS_APPEND_ONCE(*all, place, (ks_costly){.node = node});
    ks_costly *label = &all->at[*place - 1];
    if (ks_cost(node) > ks_cost(label->node)) label->node = node;
    label->seconds += ks_cost(node) / profile->ranks.count;
    label->calls += node->is.calls;
  }
  ks_map_free(&places);
  free(parts);
}

static void add_functions(ks_costliest *all, const ks_profile *profile, bool is_blocked) {
  ks_hot_spots functions = ks_host_functions(profile, is_blocked);
  KS_EACH (function, functions)
    KS_APPEND(
        *all,
        (ks_costly){.function = *function, .is_blocked = is_blocked, .seconds = function->seconds});
  free(functions.at);
}

static int by_seconds(const void *a, const void *b) {
  return ks_descending(((const ks_costly *)a)->seconds, ((const ks_costly *)b)->seconds);
}

ks_costliest ks_costliest_of(const ks_profile *profile) {
  ks_costliest all = {0};
  add_labels(&all, profile);
  add_functions(&all, profile, false);
  add_functions(&all, profile, true);
  KS_SORT(all, by_seconds);
  return all;
}
