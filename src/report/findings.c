// The end of the default report: what to fix.
#include "report/parts.h"

#include "analysis/findings.h"
#include "base/intern.h"

static const char *stake_of(const ks_finding *found) {
  bool is_memory = found->bytes > 0;
  if (!is_memory && found->seconds == 0) return "";
  return ks_format(": %s, %s of the %s; %s",
                   (is_memory ? ks_bytes(found->bytes) : ks_seconds(found->seconds)).text,
                   ks_percent(found->share, 1).text, is_memory ? "peak" : "run",
                   ks_gain_text(found));
}

void ks_put_findings(ks_page *page) {
  ks_findings findings = ks_findings_of(&page->names);
  if (findings.count) {
    ks_page_gap(page);
    ks_page_say(page, KS_STRONG, "Findings");
  }
  KS_EACH (found, findings) {
    ks_page_say(page, KS_STRONG, "%td. %s%s", found - findings.at + 1, found->title,
                stake_of(found));
    if (found->site.function)
      ks_page_say(page, KS_PLAIN, "   In %s.", ks_function_and_line(found->site));
    ks_page_say(page, KS_PLAIN, "   %s", found->evidence);
    ks_page_say(page, KS_PLAIN, "   %s", found->cure);
  }
  free(findings.at);
}
