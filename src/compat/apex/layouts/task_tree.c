// tasktree.txt, for the mean rank.
#include "compat/apex/layouts/layouts.h"

#include "analysis/outline.h"
#include "base/units.h"
#include "report/report.h"

enum { DEEPEST_INDENT = 128 };

static void put_indent(ks_buffer *out, size_t depth) {
  for (size_t i = 0; i < KS_MIN(depth, DEEPEST_INDENT); i++) ks_put(out, "| ");
}

static double percent_of_parent(const ks_profile *tree, const ks_node *node, double time) {
  return 100 *
         ks_ratio(time,
                  (node->parent == KS_NO_NODE ? node : &tree->nodes.at[node->parent])->is.time);
}

static void put_row(ks_buffer *out, const ks_profile *tree, const ks_row *row) {
  const ks_figures *is = &row->node->is;
  put_indent(out, row->depth);
  ks_printf(out,
            "|-> %.5f - %.4f%% [%.0f] {min=%.4f, max=%.4f, mean=%.4f, var=%.4f, std dev=%.4f} %s\n",
            is->time / tree->ranks.count, percent_of_parent(tree, row->node, is->time), is->calls,
            is->min, is->max, ks_ratio(is->time, is->calls), is->stddev * is->stddev, is->stddev,
            row->node->name);
}

// After the last child of each node from `row`'s parent up to `depth`.
static void put_remainders(ks_buffer *out, const ks_profile *tree, const ks_row *row,
                           size_t depth) {
  const ks_node *node = row->node;
  for (size_t level = row->depth; level > depth; level--) {
    node = &tree->nodes.at[node->parent];
    put_indent(out, level);
    ks_printf(out, "Remainder: %.4f - %.4f%%\n", node->is.self / tree->ranks.count,
              percent_of_parent(tree, node, node->is.self));
  }
}

void ks_put_task_tree(ks_buffer *out, const ks_profile *tree) {
  ks_outline outline = ks_outline_of(tree, 0, 0);
  KS_EACH (row, outline.rows) {
    put_row(out, tree, row);
    put_remainders(out, tree, row,
                   row + 1 < outline.rows.at + outline.rows.count ? row[1].depth : 0);
  }
  free(outline.rows.at);
}

void ks_report_task_tree(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_profile tree = ks_apex_tree(profile, style->full_names);
  ks_put_task_tree(out, &tree);
  ks_profile_free(&tree);
}
