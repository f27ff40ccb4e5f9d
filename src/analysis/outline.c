#include "analysis/outline.h"

#include "analysis/cost.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

typedef struct {
  uint32_t node;
  double claim; // to be shown: the highest in its subtree, so never more than its parent's
} candidate;

static int by_claim(const void *a, const void *b) {
  const candidate *left = a, *right = b;
  int order = ks_descending(left->claim, right->claim);
  return order ? order : ks_descending(right->node, left->node);
}

static candidate *ranked_candidates(const ks_profile *profile, double least) {
  const ks_node *nodes = profile->nodes.at;
  candidate *candidates = ks_zeroed(profile->nodes.count, sizeof *candidates);
  for (size_t i = profile->nodes.count; i-- > 0;) {
    uint32_t parent = nodes[i].parent;
    // A short kernel that is slow to launch matters too.
    double claim =
        fmax(candidates[i].claim, fmax(ks_worst_cost(&nodes[i]), nodes[i].is.rank_time.max));
    if (!profile->run.complete && nodes[i].is.open) claim = INFINITY;
    if (!profile->run.complete && (parent == KS_NO_NODE || nodes[parent].is.open))
      claim = fmax(claim, least);
    candidates[i] = (candidate){(uint32_t)i, claim};
    if (parent != KS_NO_NODE) candidates[parent].claim = fmax(candidates[parent].claim, claim);
  }
  qsort(candidates, profile->nodes.count, sizeof *candidates, by_claim);
  return candidates;
}

static bool *choose_shown(const ks_profile *profile, ks_outline *outline, size_t most_rows) {
  double least = outline->threshold / 100 * profile->run.elapsed;
  candidate *candidates = ranked_candidates(profile, least);
  bool *shown = ks_zeroed(profile->nodes.count, sizeof *shown);
  size_t count = 0;
  for (; count < profile->nodes.count && candidates[count].claim >= least; count++) {
    if (count == most_rows && most_rows) {
      double last = fmin(candidates[count - 1].claim, profile->run.elapsed);
      outline->threshold = 100 * ks_ratio(last, profile->run.elapsed);
      break;
    }
    shown[candidates[count].node] = true;
  }
  free(candidates);
  outline->hidden = profile->nodes.count - count;
  KS_EACH (node, profile->nodes) {
    bool is_first_hidden =
        !shown[node - profile->nodes.at] && (node->parent == KS_NO_NODE || shown[node->parent]);
    if (is_first_hidden && !ks_kind_is(node->kind, KS_OVERLAPS))
      outline->hidden_cost += ks_cost(node);
  }
  return shown;
}

// Apart from the node, which is too large for a sort of many to stay in the cache.
typedef struct {
  const ks_node *node;
  double cost;
  bool is_section;
} sibling;

static int by_rank_among_siblings(const void *a, const void *b) {
  const sibling *left = a, *right = b;
  int order = ks_descending(right->is_section, left->is_section);
  if (!order) order = ks_descending(left->cost, right->cost);
  if (!order) order = strcmp(left->node->name, right->node->name);
  return order ? order : strcmp(left->node->kind_name, right->node->kind_name);
}

typedef struct {
  const ks_node *first_child, *next_sibling;
} links;

// Returns the first root.
static const ks_node *link_siblings(const ks_profile *profile, links *linked) {
  KS_ARRAY(sibling) sorted = {0};
  KS_EACH (node, profile->nodes)
    KS_APPEND(sorted, (sibling){node, ks_cost(node), ks_kind_is(node->kind, KS_OVERLAPS)});
  KS_SORT(sorted, by_rank_among_siblings);
  const ks_node *first_root = NULL;
  for (size_t i = sorted.count; i-- > 0;) {
    const ks_node *node = sorted.at[i].node;
    const ks_node **first =
        node->parent == KS_NO_NODE ? &first_root : &linked[node->parent].first_child;
    linked[node - profile->nodes.at].next_sibling = *first;
    *first = node;
  }
  free(sorted.at);
  return first_root;
}

ks_outline ks_outline_of(const ks_profile *profile, double threshold, size_t most_rows) {
  ks_outline outline = {.threshold = threshold};
  const ks_node *nodes = profile->nodes.at;
  bool *shown = choose_shown(profile, &outline, most_rows);
  links *linked = ks_zeroed(profile->nodes.count, sizeof *linked);
  uint32_t depth = 0;
  for (const ks_node *node = link_siblings(profile, linked); node;) {
    const links *own = &linked[node - nodes];
    if (shown[node - nodes])
      KS_APPEND(outline.rows, (ks_row){node, depth, own->next_sibling != NULL});
    if (shown[node - nodes] && own->first_child) {
      node = own->first_child;
      depth++;
      continue;
    }
    for (; depth > 0 && !linked[node - nodes].next_sibling; depth--) node = &nodes[node->parent];
    node = linked[node - nodes].next_sibling;
  }
  free(linked);
  free(shown);
  return outline;
}
