// taskgraph.RANK.dot: one node for each name, and an edge for each caller.
#include "compat/apex/layouts/layouts.h"

#include "analysis/cost.h"
#include "analysis/invert.h"
#include "base/printable.h"
#include "base/units.h"
#include "report/dot.h"
#include "report/report.h"

enum { LONGEST_NAME = 400 }; // Graphviz refuses a very long string

typedef struct {
  const char *caller, *callee;
  double calls;
} edge;

static void put_id(ks_buffer *out, const char *name) {
  ks_put(out, "\"");
  ks_put_dot_text(out, ks_text_elided(name, LONGEST_NAME));
  if (ks_text_width(name) > LONGEST_NAME) ks_printf(out, " %08x", (unsigned)ks_hash_text(name, 0));
  ks_put(out, "\"");
}

static void put_edges(ks_buffer *out, const ks_profile *tree) {
  KS_ARRAY(edge) edges = {0};
  ks_map places = {0};
  KS_EACH (node, tree->nodes) {
    if (node->parent == KS_NO_NODE) continue;
    const char *caller = tree->nodes.at[node->parent].name;
    size_t *place = ks_map_at(&places, (ks_key){caller, node->name, 0});
    KS_APPEND_ONCE(edges, place, (edge){caller, node->name, 0});
    edges.at[*place - 1].calls += node->is.calls;
  }
  KS_EACH (one, edges) {
    ks_put(out, "  ");
    put_id(out, one->caller);
    ks_put(out, " -> ");
    put_id(out, one->callee);
    ks_printf(out, " [ label=\"  count: %.0f\" ];\n", one->calls);
  }
  free(edges.at);
  ks_map_free(&places);
}

static void put_node(ks_buffer *out, const ks_node *node, double elapsed) {
  double share = KS_MIN(ks_ratio(node->is.time, elapsed), 1);
  int pale = (int)(255 - 215 * share);
  ks_put(out, "  ");
  put_id(out, node->name);
  ks_printf(
      out,
      " [shape=box; color=%s; style=filled; fontcolor=%s; fillcolor=\"#%02x%02x%02x\"; label=\"",
      ks_apex_is_gpu(node) ? "blue" : "firebrick", share > 0.5 ? "white" : "black",
      (int)(255 - 90 * share), pale, pale);
  ks_put_dot_text(out, ks_text_elided(node->name, LONGEST_NAME));
  ks_printf(out, "\\lcalls: %.0f\\ltime: %gs\\linclusive: %gs\\lper call: %gs\\l\" ];\n",
            node->is.calls, node->is.time, node->is.time, ks_mean_cost(node));
}

void ks_report_task_graph(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_profile tree = ks_apex_tree(profile, style->full_names), flat = ks_flattened(&tree);
  const ks_run *run = &profile->run;
  ks_printf(out,
            "digraph prof {\n  label = \"Elapsed Time: %g seconds\\lCores detected: %.0f\\lWorker "
            "threads observed: %.0f\\l"
            "Available CPU time: %g seconds\\l\";\n  labelloc = \"t\";\n  labeljust = \"l\";\n  "
            "rankdir = \"LR\";\n",
            run->elapsed, run->cores, run->threads, ks_apex_available(run));
  put_edges(out, &tree);
  KS_EACH (node, flat.nodes) put_node(out, node, run->elapsed_sum);
  ks_put(out, "}\n");
  ks_profile_free(&flat);
  ks_profile_free(&tree);
}
