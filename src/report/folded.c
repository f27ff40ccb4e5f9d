// One line for each call path with its self time in nanoseconds, as flame graph tools read it.
#include "report/report.h"

#include "analysis/names.h"
#include "analysis/shown_tree.h"
#include "base/printable.h"

void ks_report_folded(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_names names = ks_names_of(profile, style->full_names);
  ks_shown_tree tree = ks_shown_tree_of(profile, style->threshold);
  ks_call_path path = {0};
  KS_EACH (row, tree.outline.rows) {
    ks_put_escaped(ks_call_path_step(&path, row, ";"), ks_name_of(&names, row->node), ";");
    double nanoseconds = 1e9 * tree.self_cost[row->node - profile->nodes.at] / profile->ranks.count;
    if (nanoseconds >= 1) ks_printf(out, "%s %.0f\n", ks_buffer_text(&path.text), nanoseconds);
  }
  ks_call_path_free(&path);
  ks_shown_tree_free(&tree);
  ks_names_free(&names);
}
