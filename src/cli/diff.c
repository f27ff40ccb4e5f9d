// kscope diff: compares two runs or two sets of runs, and can fail on a slowdown.
#include "report/diff.h"

#include "base/path.h"
#include "base/spelling.h"
#include "cli/gate.h"
#include "cli/verbs.h"
#include "job/inputs.h"
#include "toolkit/output.h"

#include <math.h>
#include <unistd.h>

static bool passes(const ks_diff *diff) {
  ks_strings breaches = ks_breaches_of(diff);
  const char *doubt = ks_doubt_of(diff);
  KS_EACH (breach, breaches) ks_say("%s", *breach);
  free(breaches.at);
  if (!breaches.count && doubt) ks_say("the gate passes. %s", doubt);
  return !breaches.count;
}

static int compare(ks_compared_runs runs, const ks_strings *paths, const ks_diff_format *chosen,
                   const ks_options *flags) {
  ks_diff diff = ks_diff_of(
      runs, flags->given[KS_OPTION_fail_above] ? flags->fail_above / 100 : NAN, flags->full_names);
  ks_style style = ks_style_for(flags, chosen->is_brief ? ks_report_text : NULL,
                                *flags->output ? -1 : STDOUT_FILENO);
  ks_buffer text = {0};
  chosen->write(&text, &diff, &style);
  int status = ks_finish_into(&text, flags->output);
  for (size_t i = 0; i < runs.count; i++) ks_gate_flaw(&runs.at[i], paths->at[i]);
  if (status == KS_EXIT_OK && diff.is_gate && !passes(&diff)) status = KS_EXIT_GATE_FAILED;
  ks_diff_free(&diff);
  return status;
}

// A run that is named twice on one side would pass for a repeat with no scatter. A pipe has no
// path to go by.
static bool are_distinct(const ks_strings *paths, size_t count_before, ks_error *error) {
  for (size_t i = 0; i < paths->count; i++) {
    const char *path = ks_path_resolved(paths->at[i]);
    for (size_t other = i < count_before ? 0 : count_before; path && other < i; other++)
      if (path == ks_path_resolved(paths->at[other]))
        return KS_FAIL(error, "%s is named twice on one side", paths->at[i]);
  }
  return true;
}

static int diff(ks_options *flags, const ks_strings *paths) {
  ks_profile *profiles = ks_zeroed(paths->count, sizeof *profiles);
  ks_compared_runs runs = {profiles, 0, flags->vs ? flags->operands_before_vs : 1};
  ks_error error;
  const ks_diff_format *chosen =
      KS_CHOOSE_ROW("format", flags->format, ks_diff_formats, KS_DIFF_FORMAT_COUNT, &error);
  bool has_sides =
      flags->vs ? runs.count_before && runs.count_before < paths->count : paths->count == 2;
  bool good = chosen &&
              (has_sides || KS_FAIL(&error, "usage: kscope diff %s", ks_verb_diff.usage)) &&
              ks_inputs_are_spared(paths, flags->output, &error);
  while (good && runs.count < paths->count)
    runs.count += good = ks_inputs_load(&profiles[runs.count], paths->at[runs.count], &error);
  good = good && are_distinct(paths, runs.count_before, &error);
  int status = good ? compare(runs, paths, chosen, flags) : ks_refuse(&error);
  for (size_t i = 0; i < runs.count; i++) ks_profile_free(&profiles[i]);
  free(profiles);
  return status;
}

const ks_verb ks_verb_diff = {
    .name = "diff",
    .usage = "[OPTION...] BEFORE AFTER | BEFORE... --vs AFTER...",
    .summary = "Compares two runs, or two sets of repeated runs.",
    .option_uses = KS_FOR_DIFF,
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = diff,
};
