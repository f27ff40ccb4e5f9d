#include "analysis/shown_tree.h"

#include "analysis/cost.h"

// These layouts repeat the path or nest, which costs the square of the depth or a reader's stack.
enum { DEEPEST = 256 };

ks_shown_tree ks_shown_tree_of(const ks_profile *profile, double threshold) {
  const ks_node *nodes = profile->nodes.at;
  ks_shown_tree tree = {ks_outline_of(profile, threshold, 0),
                        ks_zeroed(profile->nodes.count, sizeof(double))};
  bool *is_shown = ks_zeroed(profile->nodes.count, sizeof *is_shown);
  size_t kept = 0;
  KS_EACH (row, tree.outline.rows) {
    if (row->depth >= DEEPEST || ks_kind_is(row->node->kind, KS_OVERLAPS)) continue;
    is_shown[row->node - nodes] = true;
    tree.outline.rows.at[kept++] = *row;
  }
  tree.outline.rows.count = kept;
  for (size_t i = profile->nodes.count; i-- > 0;) {
    tree.self_cost[i] += ks_self_cost(&nodes[i]);
    if (!is_shown[i] && nodes[i].parent != KS_NO_NODE)
      tree.self_cost[nodes[i].parent] += tree.self_cost[i];
  }
  free(is_shown);
  return tree;
}

void ks_shown_tree_free(ks_shown_tree *tree) {
  free(tree->outline.rows.at);
  free(tree->self_cost);
}

ks_buffer *ks_call_path_step(ks_call_path *path, const ks_row *row, const char *separator) {
  if (row->depth > path->ends.count) KS_APPEND(path->ends, path->text.size);
  path->ends.count = row->depth;
  ks_buffer_cut(&path->text, row->depth ? path->ends.at[row->depth - 1] : 0);
  if (row->depth) ks_put(&path->text, separator);
  return &path->text;
}

void ks_call_path_free(ks_call_path *path) {
  ks_buffer_free(&path->text);
  free(path->ends.at);
}
