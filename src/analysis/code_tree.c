#include "analysis/code_tree.h"

#include "analysis/account.h"
#include "analysis/code.h"
#include "analysis/invert.h"
#include "base/intern.h"
#include "base/units.h"
#include "profile/merge.h"

#include <math.h>

typedef struct {
  const ks_profile *profile;
  ks_profile tree;
  ks_part *parts;
} builder;

static uint32_t function_node(ks_profile *tree, uint32_t parent, const char *name) {
  return ks_profile_node(tree, parent, ks_intern(ks_kind_name(KS_FUNCTION)), ks_intern(name));
}

static uint32_t node_for_stack(builder *b, uint32_t root, int64_t stack) {
  ks_strings path = {0};
  for (; stack != KS_NO_ROW; stack = KS_ROW(b->profile, stacks, stack)->caller) {
    int64_t location = KS_ROW(b->profile, stacks, stack)->location;
    if (location != KS_NO_ROW)
      KS_APPEND(path, ks_shown_function(KS_ROW(b->profile, locations, location)->function));
  }
  while (path.count > 0) root = function_node(&b->tree, root, path.at[--path.count]);
  free(path.at);
  return root;
}

// To a node and the functions above it.
static void add_upwards(ks_profile *tree, uint32_t node, double time, double device_time) {
  for (; node != KS_NO_NODE && tree->nodes.at[node].kind == KS_FUNCTION;
       node = tree->nodes.at[node].parent) {
    ks_figures *is = &tree->nodes.at[node].is;
    is->rank_time =
        ks_spread_of((is->time += time) / tree->ranks.count, ks_ranks_first(&tree->ranks));
    is->rank_device_time = ks_spread_of((is->device_time += device_time) / tree->ranks.count,
                                        ks_ranks_first(&tree->ranks));
  }
}

static void add_own_time(ks_profile *tree, uint32_t node, double seconds) {
  tree->nodes.at[node].is.self += seconds;
  add_upwards(tree, node, seconds, 0);
}

// By node plus one, with the time in no node first.
static double *host_seconds(const builder *b) {
  double *seconds = ks_zeroed(b->profile->nodes.count + 1, sizeof *seconds);
  seconds[0] = b->profile->run.elapsed_sum;
  KS_EACH (node, b->profile->nodes) {
    uint32_t index = ks_index_of(b->profile, node);
    if (ks_kind_is(node->kind, KS_OVERLAPS)) continue;
    if (b->parts[index] == KS_PART_HOST) seconds[index + 1] = node->is.self;
    if (node->parent == KS_NO_NODE) seconds[0] -= node->is.time;
  }
  seconds[0] = fmax(seconds[0], 0);
  return seconds;
}

static size_t place_of(const ks_samples_row *sample) {
  return sample->node == KS_NO_NODE ? 0 : (size_t)sample->node + 1;
}

static uint32_t node_for_sample(builder *b, uint32_t root, const ks_samples_row *sample) {
  uint32_t node = node_for_stack(b, root, sample->stack);
  bool has_stack = node != root,
       is_named = ks_sample_is(sample, KS_RUNNING) || ks_sample_is(sample, KS_IDLE);
  return has_stack ? node
                   : function_node(&b->tree, root,
                                   is_named ? "(unexplained)" : ks_format("(%s)", sample->state));
}

// The samples of each region are scaled to its exact time, unless they are too few to cover it.
static void add_host_code(builder *b, bool keeps_regions) {
  const double most_stretch = 2;
  double *exact = host_seconds(b),
         *sampled = ks_zeroed(b->profile->nodes.count + 1, sizeof *sampled), unexplained = 0;
  KS_EACH_ROW (sample, b->profile, samples)
    if (ks_is_host_sample(sample, b->parts)) sampled[place_of(sample)] += sample->seconds;
  KS_EACH_ROW (sample, b->profile, samples) {
    size_t place = place_of(sample);
    double seconds = sample->seconds * fmin(ks_ratio(exact[place], sampled[place]), most_stretch);
    if (!ks_is_host_sample(sample, b->parts) || seconds == 0) continue;
    uint32_t root = keeps_regions ? (uint32_t)sample->node : KS_NO_NODE;
    if (root != KS_NO_NODE)
      b->tree.nodes.at[root].is.self = fmax(b->tree.nodes.at[root].is.self - seconds, 0);
    add_own_time(&b->tree, node_for_sample(b, root, sample), seconds);
  }
  for (size_t place = 0; place <= (keeps_regions ? 0 : b->profile->nodes.count); place++)
    unexplained += fmax(exact[place] - most_stretch * sampled[place], 0);
  if (unexplained > 0)
    add_own_time(&b->tree, function_node(&b->tree, KS_NO_NODE, "(unexplained)"), unexplained);
  free(exact);
  free(sampled);
}

static builder builder_for(const ks_profile *profile) {
  return (builder){profile, ks_profile_like(profile), ks_profile_parts(profile)};
}

ks_profile ks_with_host_code(const ks_profile *profile) {
  builder b = builder_for(profile);
  b.tree.run.complete = profile->run.complete;
  KS_EACH (node, profile->nodes) {
    uint32_t index = ks_profile_node(&b.tree, node->parent, node->kind_name, node->name);
    b.tree.nodes.at[index] = *node;
  }
  KS_EACH (value, profile->values) ks_profile_set_value(&b.tree, *value);
  if (ks_was_sampled(profile)) add_host_code(&b, true);
  free(b.parts);
  return b.tree;
}

static void add_share(builder *b, const ks_node *node, int64_t stack, double share, double calls) {
  if (share <= 0) return;
  uint32_t caller = node_for_stack(b, KS_NO_NODE, stack),
           index = ks_profile_node(&b->tree, caller, node->kind_name, node->name);
  ks_figures part = {.calls = calls,
                     .time = node->is.time * share,
                     .self = node->is.time * share,
                     .bytes = node->is.bytes * share,
                     .device_time = node->is.device_time * share,
                     .device_self = node->is.device_time * share,
                     .host_time = node->is.host_time * share,
                     .on_host = node->is.on_host};
  ks_figures *is = &b->tree.nodes.at[index].is;
  ks_figures_add(is, &part);
  is->rank_time = ks_spread_of(is->time / b->tree.ranks.count, ks_ranks_first(&b->tree.ranks));
  is->rank_device_time =
      ks_spread_of(is->device_time / b->tree.ranks.count, ks_ranks_first(&b->tree.ranks));
  add_upwards(&b->tree, caller, part.time, part.device_time);
}

static bool is_outer_work(const builder *b, const ks_node *node) {
  bool is_in_work = node->parent != KS_NO_NODE && b->parts[node->parent] != KS_PART_HOST;
  return !is_in_work && (b->parts[ks_index_of(b->profile, node)] != KS_PART_HOST ||
                         ks_kind_is(node->kind, KS_IS_ON_GPU));
}

ks_profile ks_by_function(const ks_profile *profile) {
  builder b = builder_for(profile);
  double *shares = ks_site_shares(profile), *share = shares,
         *placed = ks_zeroed(profile->nodes.count, sizeof *placed);
  double *calls = ks_zeroed(profile->nodes.count, sizeof *calls);
  KS_EACH_ROW (site, profile, call_sites)
    if (site->node != KS_NO_NODE) calls[site->node] += site->calls;
  KS_EACH_ROW (site, profile, call_sites) {
    if (site->node != KS_NO_NODE && is_outer_work(&b, &profile->nodes.at[site->node])) {
      add_share(
          &b, &profile->nodes.at[site->node], site->stack, *share,
          round(profile->nodes.at[site->node].is.calls * ks_ratio(site->calls, calls[site->node])));
      placed[site->node] += *share;
    }
    share++;
  }
  KS_EACH (node, profile->nodes)
    if (is_outer_work(&b, node) && placed[ks_index_of(profile, node)] == 0)
      add_share(&b, node, KS_NO_ROW, 1, node->is.calls);
  add_host_code(&b, false);
  free(shares);
  free(placed);
  free(calls);
  free(b.parts);
  return b.tree;
}
