// The tree by function, which a program with no regions has too.
#include "report/parts.h"

#include "analysis/code_tree.h"

void ks_report_functions(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_page page = ks_page_open(out, profile, style);
  ks_profile tree = ks_by_function(profile);
  ks_put_heading(&page);
  ks_put_tree(&page, &tree, "Functions", false);
  ks_put_warnings(&page);
  ks_profile_free(&tree);
  ks_page_close(&page);
}
