// Whatever a reader has accepted must be fit for everything that comes after it.
#include "../fuzz.h"

#include "analysis/findings.h"
#include "base/intern.h"
#include "profile/merge.h"
#include "report/diff.h"
#include "report/html/html.h"
#include "report/study/study.h"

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
  const ks_profile runs[] = {*before, *after, *before};
  ks_diff diff =
      ks_diff_of((ks_compared_runs){runs, style->full_names ? 2 : 3, 1}, 0.05, style->full_names);
  ks_buffer out = {0};
  for (size_t i = 0; i < KS_DIFF_FORMAT_COUNT; i++) ks_diff_formats[i].write(&out, &diff, style);
  ks_buffer_free(&out);
  ks_diff_free(&diff);
}

static const ks_profile *studied;

static bool load_studied(ks_profile *profile, const char *path, ks_error *error) {
  *profile = ks_profile_empty();
  return ks_profile_merge(profile, studied, error);
}

// The sample and then the profile, a few times each: a scaling study, and a history with a step.
static void study(const ks_profile *sample, const ks_profile *profile, bool is_scaling) {
  enum { EACH = 3 };
  ks_study_request request = {is_scaling, false, is_scaling ? "" : "date", "", load_studied};
  ks_digests runs = {0};
  for (int i = 0; i < 2 * EACH; i++) {
    KS_APPEND(runs, ks_digest_of(i < EACH ? sample : profile, ks_format("%d.json", i), false));
    ks_digest *run = &runs.at[i];
    run->run_id = run->path;
    if (run->elapsed > 0) run->unfit = NULL;
    if (is_scaling) run->ranks += i >= EACH;
    KS_EACH (fact, run->setup) {
      if (fact->topic == KS_OF_PROGRAM) fact->value = ks_intern("one");
      if (fact->key == ks_intern("ranks")) fact->value = ks_format("%.0f", run->ranks);
    }
  }
  studied = profile;
  ks_study made;
  ks_error error;
  bool is_made = ks_study_of(&made, &runs, &request, &error);
  for (size_t i = 0; is_made && i < KS_STUDY_FORMAT_COUNT; i++) {
    ks_buffer out = {0};
    ks_study_formats[i].write(&out, &made, &styles[is_scaling]);
    ks_buffer_free(&out);
  }
  ks_study_free(&made);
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
  study(sample, &merged, true);
  study(sample, &merged, false);
  ks_profile_merge(&merged, sample, &error); // refused if it has the same rank
  lay_out(&merged, &styles[1]);
  ks_profile_free(&merged);
}
