// Whatever a reader has accepted must be fit for everything that comes after it.
#include "../fuzz.h"

#include "analysis/findings.h"
#include "profile/merge.h"
#include "report/diff.h"
#include "report/html/html.h"

static const ks_style styles[] = {
    {.threshold = 0, .full_names = true},
    {.threshold = 1, .rows = 10, .width = 60, .color = true, .per = "*"},
};

static void lay_out(const ks_profile *profile, const ks_style *style) {
  for (const ks_format_entry *format = ks_formats; format->name; format++) {
    ks_buffer out = {0};
    format->write(&out, profile, style);
    ks_buffer_free(&out);
  }
}

static void find(const ks_profile *profile) {
  ks_names names = ks_names_of(profile, false);
  ks_findings findings = ks_findings_of(&names);
  KS_EACH (finding, findings)
    REQUIRE(finding->node == KS_NO_NODE || finding->node < profile->nodes.count);
  free(findings.at);
  ks_names_free(&names);
}

static void compare(const ks_profile *before, const ks_profile *after, const ks_style *style) {
  ks_diff diff = ks_diff_of(before, after, style->full_names);
  ks_buffer out = {0};
  ks_report_diff(&out, &diff, style);
  ks_report_diff_html(&out, &diff, style);
  ks_buffer_free(&out);
  ks_diff_free(&diff);
}

void fuzz_use_profile(const ks_profile *profile) {
  const ks_profile *sample = fuzz_sample_profile();
  ks_profile merged = ks_profile_empty();
  ks_error error;
  REQUIRE(ks_profile_merge(&merged, profile, &error));
  lay_out(&merged, &styles[0]);
  find(&merged);
  compare(sample, &merged, &styles[0]);
  compare(&merged, sample, &styles[1]);
  ks_profile_merge(&merged, sample, &error); // refused if it has the same rank
  lay_out(&merged, &styles[1]);
  ks_profile_free(&merged);
}
