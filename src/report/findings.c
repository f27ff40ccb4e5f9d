// The end of the default report: what to fix.
#include "report/parts.h"

#include "analysis/findings.h"

void ks_put_findings(ks_page *page) {
  ks_findings findings = ks_findings_of(&page->names);
  if (findings.count) {
    ks_page_gap(page);
    ks_page_say(page, KS_STRONG, "Findings");
  }
  KS_EACH (found, findings) {
    ks_page_say(page, KS_STRONG, "%td. %s: %s, %s of the %s", found - findings.at + 1, found->title,
                found->bytes > 0 ? ks_bytes(found->bytes).text : ks_seconds(found->seconds).text,
                ks_percent(found->share, 1).text, found->bytes > 0 ? "peak" : "run");
    ks_page_say(page, KS_PLAIN, "   %s", found->evidence);
    ks_page_say(page, KS_PLAIN, "   %s", found->cure);
  }
  free(findings.at);
}
