// Self time first, with its callers beneath.
#include "report/parts.h"

#include "analysis/invert.h"

void ks_report_bottom_up(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_page page = ks_page_open(out, profile, style);
  ks_profile inverted = ks_inverted(profile, style->threshold);
  ks_put_heading(&page);
  ks_put_tree(&page, &inverted, "Self time, and its callers", true);
  ks_put_measures(&page, &inverted);
  ks_put_warnings(&page);
  ks_profile_free(&inverted);
  ks_page_close(&page);
}
