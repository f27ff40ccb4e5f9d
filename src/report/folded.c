// One line for each call path with its self time in nanoseconds, as flame graph tools read it.
#include "report/report.h"

#include "analysis/names.h"
#include "analysis/shown_tree.h"
#include "base/text.h"

void ks_report_folded(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_names names = ks_names_of(profile, style->full_names);
  ks_shown_tree tree = ks_shown_tree_of(profile, style->threshold);
  ks_buffer path = {0};
  KS_ARRAY(size_t) ends = {0}; // of the path at each depth
  KS_EACH (row, tree.outline.rows) {
    ends.count = KS_MIN(ends.count, row->depth);
    ks_buffer_cut(&path, ends.count ? ends.at[ends.count - 1] : 0);
    if (row->depth) ks_put(&path, ";");
    ks_put_escaped(&path, ks_name_of(&names, row->node), ";");
    KS_APPEND(ends, path.size);
    double nanoseconds = 1e9 * tree.self_cost[row->node - profile->nodes.at] / profile->ranks.count;
    if (nanoseconds >= 1) ks_printf(out, "%s %.0f\n", ks_buffer_text(&path), nanoseconds);
  }
  free(ends.at);
  ks_buffer_free(&path);
  ks_shown_tree_free(&tree);
  ks_names_free(&names);
}
