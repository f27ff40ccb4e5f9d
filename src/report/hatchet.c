// The call tree as the nested list that Hatchet's GraphFrame.from_literal reads.
#include "report/report.h"

#include "analysis/cost.h"
#include "analysis/names.h"
#include "analysis/shown_tree.h"
#include "base/intern.h"
#include "base/json.h"

static void open_node(ks_buffer *out, ks_names *names, const ks_node *node, double self_cost) {
  const ks_profile *profile = names->profile;
  ks_json_element(out, "");
  ks_put(out, "{\"frame\": {");
  ks_json_text_member(out, "name", ks_name_of(names, node));
  ks_json_text_member(out, "type", node->kind_name);
  ks_put(out, "}, \"metrics\": {");
  ks_json_number_member(out, "time", self_cost / profile->ranks.count);
  ks_json_number_member(out, "time (inc)", ks_cost(node) / profile->ranks.count);
  ks_json_number_member(out, "calls", node->is.calls);
  KS_EACH (metric, profile->metrics) {
    const double *value = ks_value_of(profile, metric->name, node);
    if (value && *metric->group)
      ks_json_number_member(
          out, ks_format("%s%s", metric->name, metric->is_inclusive ? " (inc)" : ""), *value);
  }
  ks_put(out, "}, \"children\": [");
}

void ks_report_hatchet(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_names names = ks_names_of(profile, style->full_names);
  ks_shown_tree tree = ks_shown_tree_of(profile, style->threshold);
  uint32_t open_nodes = 0;
  ks_put(out, "[");
  KS_EACH (row, tree.outline.rows) {
    for (; open_nodes > row->depth; open_nodes--) ks_put(out, "]}");
    open_node(out, &names, row->node, tree.self_cost[row->node - profile->nodes.at]);
    open_nodes++;
  }
  for (; open_nodes > 0; open_nodes--) ks_put(out, "]}");
  ks_put(out, "]\n");
  ks_shown_tree_free(&tree);
  ks_names_free(&names);
}
