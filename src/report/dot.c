// The call tree for Graphviz, darker where more of the run is spent.
#include "report/dot.h"

#include "analysis/cost.h"
#include "analysis/names.h"
#include "analysis/outline.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/units.h"
#include "report/report.h"

enum { WIDEST_NAME = 100 };

void ks_put_dot_text(ks_buffer *out, const char *text) {
  for (; *text; text++) {
    if (*text == '"' || *text == '\\') ks_put(out, "\\");
    ks_put_bytes(out, text, 1);
    if (*text == '&') ks_put(out, "amp;");
  }
}

static void put_node(ks_buffer *out, ks_names *names, const ks_node *node, const ks_style *style) {
  const ks_profile *profile = names->profile;
  double share = KS_MIN(ks_ratio(ks_cost(node), profile->run.elapsed_sum), 1);
  const char *name = ks_name_of(names, node);
  ks_printf(out, "  n%td [fillcolor=\"0.58 %.2f 1\", label=\"", node - profile->nodes.at,
            0.7 * share);
  ks_put_dot_text(out, style->full_names ? name : ks_text_elided(name, WIDEST_NAME));
  ks_put(out, "\\l");
  ks_put_dot_text(out, ks_printable(node->kind_name));
  ks_printf(out, ", %s call%s\\l%s, %s\\l", ks_count(node->is.calls).text,
            ks_plural(node->is.calls), ks_seconds(ks_cost(node) / profile->ranks.count).text,
            ks_percent(ks_cost(node), profile->run.elapsed_sum).text);
  KS_EACH (metric, profile->metrics) {
    const double *value = ks_value_of(profile, metric->name, node);
    if (!value || !*metric->group) continue;
    ks_put_dot_text(
        out, ks_printable(ks_format("%s: %s", metric->name, ks_amount(*value, metric->unit).text)));
    ks_put(out, "\\l");
  }
  ks_put(out, "\"];\n");
  if (node->parent != KS_NO_NODE)
    ks_printf(out, "  n%u -> n%td;\n", node->parent, node - profile->nodes.at);
}

void ks_report_dot(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_names names = ks_names_of(profile, style->full_names);
  ks_outline outline = ks_outline_of(profile, style->threshold, style->rows);
  ks_put(out, "digraph kscope {\n  rankdir=LR;\n  node [shape=box, style=filled];\n");
  KS_EACH (row, outline.rows) put_node(out, &names, row->node, style);
  ks_put(out, "}\n");
  free(outline.rows.at);
  ks_names_free(&names);
}
