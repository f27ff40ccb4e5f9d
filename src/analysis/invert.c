#include "analysis/invert.h"

#include "analysis/cost.h"
#include "analysis/outline.h"
#include "base/units.h"
#include "profile/merge.h"
#include "profile/metrics.h"

enum { FURTHEST_CALLER = 64 };

ks_profile ks_profile_like(const ks_profile *profile) {
  ks_profile like = {.run_id = profile->run_id, .program = profile->program, .run = profile->run};
  KS_EACH (span, profile->ranks.spans) ks_ranks_add(&like.ranks, *span);
  KS_EACH (metric, profile->metrics) ks_profile_add_metric(&like, *metric);
  like.run.complete = true; // what was open is told by the call tree
  return like;
}

// Which rank was worst is lost when nodes are added up; the sum of their worst is an upper bound.
static uint32_t add_figures(ks_profile *tree, uint32_t parent, const ks_node *named,
                            const ks_figures *figures) {
  uint32_t index = ks_profile_node(tree, parent, named->kind_name, named->name);
  ks_node *node = &tree->nodes.at[index];
  double threads = KS_MAX(node->is.threads, figures->threads);
  double worst = node->is.rank_time.max + figures->rank_time.max;
  double worst_on_device = node->is.rank_device_time.max + figures->rank_device_time.max;
  ks_figures_add(&node->is, figures);
  node->is.threads = threads;
  node->is.rank_time.max = worst;
  node->is.rank_device_time.max = worst_on_device;
  node->route = named->route;
  return index;
}

static void add_values(ks_profile *flat, uint32_t index, const ks_profile *profile,
                       const ks_node *node, bool is_recursive) {
  KS_EACH (metric, profile->metrics) {
    const double *value = ks_value_of(profile, metric->name, node);
    if (value && !(is_recursive && metric->is_inclusive))
      ks_profile_add_value(flat, (ks_metric_value){metric->name, index, *value});
  }
}

ks_profile ks_flattened(const ks_profile *profile) {
  ks_profile flat = ks_profile_like(profile);
  ks_outline outline = ks_outline_of(profile, 0, 0);
  // The flat nodes of the rows above this one, and for each the depth of its outermost call.
  KS_ARRAY(size_t) path = {0};
  size_t *outermost = ks_zeroed(profile->nodes.count, sizeof *outermost);
  KS_EACH (row, outline.rows) {
    uint32_t index = ks_profile_node(&flat, KS_NO_NODE, row->node->kind_name, row->node->name);
    ks_figures *sum = &flat.nodes.at[index].is;
    add_figures(&flat, KS_NO_NODE, row->node, &row->node->is);
    path.count = row->depth;
    bool is_recursive = outermost[index] < path.count && path.at[outermost[index]] == index;
    add_values(&flat, index, profile, row->node, is_recursive);
    if (is_recursive) {
      sum->recursive_time += row->node->is.time;
      sum->recursive_device_time += row->node->is.device_time;
    } else {
      outermost[index] = row->depth;
    }
    KS_APPEND(path, index);
  }
  KS_EACH (node, flat.nodes) {
    node->is.time -= node->is.recursive_time;
    node->is.device_time -= node->is.recursive_device_time;
  }
  ks_profile_derive(&flat);
  free(outermost);
  free(path.at);
  free(outline.rows.at);
  return flat;
}

static ks_figures self_figures(const ks_node *node) {
  ks_figures own = {
      .calls = node->is.calls, .time = ks_self_cost(node), .self = ks_self_cost(node)};
  own.rank_time = *ks_cost_spread(node);
  own.rank_time.max *= ks_ratio(own.time, ks_cost(node));
  return own;
}

typedef struct {
  const ks_node *origin;
  uint32_t caller, inverted; // the next node to add, and under which
} climber;

// Only the roots get them: a caller's share of a meter is rarely asked for, and costs much memory.
static void add_own_values(ks_profile *tree, const ks_profile *profile, const climber *climbers,
                           size_t count) {
  KS_EACH (metric, profile->metrics) {
    double *own = ks_own_values(profile, metric);
    for (size_t i = 0; i < count; i++) {
      uint32_t origin = ks_index_of(profile, climbers[i].origin);
      if (ks_profile_value(profile, metric->name, origin))
        ks_profile_add_value(tree,
                             (ks_metric_value){metric->name, climbers[i].inverted, own[origin]});
    }
    free(own);
  }
  ks_profile_derive(tree);
}

// All origins climb one level at a time, so that a branch is complete before it is judged.
ks_profile ks_inverted(const ks_profile *profile, double threshold) {
  ks_profile tree = ks_profile_like(profile);
  double least = threshold / 100 * profile->run.elapsed;
  KS_ARRAY(climber) climbers = {0};
  KS_EACH (node, profile->nodes)
    if (!ks_kind_is(node->kind, KS_OVERLAPS) && !ks_kind_is(node->kind, KS_IS_INSTANT))
      KS_APPEND(climbers, (climber){node, ks_index_of(profile, node), KS_NO_NODE});

  for (int level = 0; level <= FURTHEST_CALLER && climbers.count; level++) {
    KS_EACH (one, climbers) {
      ks_figures own = self_figures(one->origin);
      one->inverted = add_figures(&tree, one->inverted, &profile->nodes.at[one->caller], &own);
      one->caller = profile->nodes.at[one->caller].parent;
    }
    if (level == 0) add_own_values(&tree, profile, climbers.at, climbers.count);
    size_t going_on = 0;
    KS_EACH (one, climbers)
      if (one->caller != KS_NO_NODE && ks_worst_cost(&tree.nodes.at[one->inverted]) >= least)
        climbers.at[going_on++] = *one;
    climbers.count = going_on;
  }
  free(climbers.at);
  return tree;
}
