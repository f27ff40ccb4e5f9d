// The end of the default report: what to fix.
#include "report/parts.h"

#include "analysis/findings.h"
#include "base/intern.h"

static const char *stake_of(const ks_finding *found) {
  if (found->bytes > 0)
    return ks_format(": %s, %s of the peak", ks_bytes(found->bytes).text,
                     ks_percent(found->share, 1).text);
  if (found->seconds == 0) return "";
  const char *gain =
      found->gain == found->seconds
          ? ""
          : ks_format("; a fix gains %s %s", found->is_upper_bound ? "up to" : "about",
                      ks_seconds(found->gain).text);
  return ks_format(": %s, %s of the run%s", ks_seconds(found->seconds).text,
                   ks_percent(found->share, 1).text, gain);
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
