// TAU's profile.RANK.0.0, for the mean rank: a row for each name, and one for each call path.
#include "compat/apex/layouts/layouts.h"

#include "analysis/invert.h"
#include "analysis/shown_tree.h"
#include "base/printable.h"
#include "base/units.h"
#include "report/report.h"

// TAU has no escapes, and its readers split a path at each "=>".
static void put_name(ks_buffer *out, const char *name) {
  ks_put_escaped(out, name, strstr(name, "=>") ? "\"=" : "\"");
}

static void put_timer_name(ks_buffer *out, const ks_profile *tree, const ks_node *node) {
  put_name(out, node == tree->nodes.at ? ".TAU application" : node->name);
}

static void put_figures(ks_buffer *out, const ks_profile *tree, const ks_node *node,
                        double subroutines, double self, const char *group) {
  double ranks = tree->ranks.count;
  int decimals = node == tree->nodes.at ? 0 : 3; // Hatchet takes only whole numbers for the root
  ks_printf(out, "\" %.10g %.0f %.*f %.*f 0 GROUP=\"%s\"\n", node->is.calls / ranks,
            subroutines / ranks, decimals, 1e6 * self / ranks, decimals,
            1e6 * node->is.time / ranks, group);
}

static void put_counters(ks_buffer *out, const ks_profile *tree) {
  if (!tree->counters.count) return;
  ks_printf(out, "%zu userevents\n# eventname numevents max min mean sumsqr\n",
            tree->counters.count);
  KS_EACH (counter, tree->counters) {
    const ks_sample *is = &counter->sample;
    double mean = ks_ratio(is->sum, is->count);
    ks_put(out, "\"");
    put_name(out, counter->name);
    ks_printf(out, "\" %.0f %.10g %.10g %.10g %.15g\n", is->count, is->max, is->min, mean,
              is->count * (is->stddev * is->stddev + mean * mean));
  }
}

static void put_paths(ks_buffer *out, const ks_profile *tree, const ks_shown_tree *shown,
                      const double *subroutines) {
  ks_call_path path = {0};
  KS_EACH (row, shown->outline.rows) {
    uint32_t index = ks_index_of(tree, row->node);
    put_timer_name(ks_call_path_step(&path, row, " => "), tree, row->node);
    if (!row->depth) continue;
    ks_printf(out, "\"%s", ks_buffer_text(&path.text));
    put_figures(out, tree, row->node, subroutines[index], shown->self_cost[index],
                "TAU_CALLPATH|TAU_USER");
  }
  ks_call_path_free(&path);
}

void ks_report_tau(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_profile tree = ks_apex_tree(profile, style->full_names), flat = ks_flattened(&tree);
  ks_shown_tree shown = ks_shown_tree_of(&tree, 0);
  double *of_path = ks_zeroed(tree.nodes.count, sizeof *of_path),
         *of_name = ks_zeroed(flat.nodes.count, sizeof *of_name);
  KS_EACH (node, tree.nodes) {
    if (node->parent == KS_NO_NODE) continue;
    of_path[node->parent] += node->is.calls;
    of_name[ks_apex_node(&flat, KS_NO_NODE, tree.nodes.at[node->parent].name)] += node->is.calls;
  }
  ks_printf(
      out,
      "%zu templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # "
      "<metadata><attribute><name>Metric Name</name><value>TIME</value></attribute></metadata>\n",
      flat.nodes.count + shown.outline.rows.count - 1);
  KS_EACH (node, flat.nodes) {
    ks_put(out, "\"");
    put_timer_name(out, &flat, node);
    put_figures(out, &flat, node, of_name[node - flat.nodes.at], node->is.self,
                node == flat.nodes.at ? "TAU_DEFAULT" : "TAU_USER");
  }
  put_paths(out, &tree, &shown, of_path);
  ks_put(out, "0 aggregates\n");
  put_counters(out, &tree);
  free(of_name);
  free(of_path);
  ks_shown_tree_free(&shown);
  ks_profile_free(&flat);
  ks_profile_free(&tree);
}
