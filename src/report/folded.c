// One line for each call path with its self time in nanoseconds, as flame graph tools read it.
#include "report/report.h"

#include "analysis/code_tree.h"
#include "analysis/names.h"
#include "analysis/shown_tree.h"
#include "base/printable.h"

void ks_report_folded(ks_buffer *out, const ks_profile *recorded, const ks_style *style) {
  ks_profile whole = ks_with_host_code(recorded);
  const ks_profile *profile = &whole;
  ks_names names = ks_names_of(profile, style->full_names);
  ks_shown_tree tree = ks_shown_tree_of(profile, style->threshold);
  ks_call_path path = {0};
  KS_EACH (row, tree.outline.rows) {
    ks_put_escaped(ks_call_path_step(&path, row, ";"), ks_name_of(&names, row->node), ";");
    double nanoseconds = 1e9 * tree.self_cost[row->node - profile->nodes.at] / profile->ranks.count;
    if (nanoseconds >= 1) ks_printf(out, "%s %.0f\n", ks_buffer_text(&path.text), nanoseconds);
  }
  double hidden = 0;
  KS_EACH (node, profile->nodes)
    if (node->parent == KS_NO_NODE && !ks_kind_is(node->kind, KS_OVERLAPS))
      hidden += tree.self_cost[ks_index_of(profile, node)];
  KS_EACH (row, tree.outline.rows)
    if (row->depth == 0) hidden -= tree.self_cost[ks_index_of(profile, row->node)];
  if (hidden > 1e-9 * profile->ranks.count)
    ks_printf(out, "(below the threshold) %.0f\n", 1e9 * hidden / profile->ranks.count);
  ks_call_path_free(&path);
  ks_shown_tree_free(&tree);
  ks_names_free(&names);
  ks_profile_free(&whole);
}
