// The end of the default report: what to fix.
#include "report/parts.h"

#include "analysis/account.h"
#include "analysis/cost.h"
#include "analysis/costliest.h"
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

// Silence would leave open whether anything was looked for.
static void put_lack_of_findings(ks_page *page) {
  const double least_seconds = 0.1;
  const ks_profile *profile = page->profile;
  double whole = profile->run.elapsed_sum / profile->ranks.count;
  // For one rank no finder runs, and with a filter or the sampler not all do.
  if (profile->excerpt.of_ranks || ks_profile_skips_kernels(profile)) return;
  if (!ks_was_sampled(profile) || !profile->run.complete || whole < least_seconds) return;
  ks_costliest all = ks_costliest_of(profile);
  if (all.count) {
    ks_page_gap(page);
    ks_page_say(
        page, KS_PLAIN,
        "No usual fault stands out. To go faster, start with '%s', which takes %s of the run.",
        all.at->node ? ks_name_of(&page->names, all.at->node) : all.at->function.line.function,
        ks_percent(all.at->seconds, whole).text);
  }
  free(all.at);
}

void ks_put_findings(ks_page *page) {
  ks_findings findings = ks_findings_of(&page->names);
  if (findings.count) {
    ks_page_gap(page);
    ks_page_say(page, KS_STRONG, "Findings");
  } else {
    put_lack_of_findings(page);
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
