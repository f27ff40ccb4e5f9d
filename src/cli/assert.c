// kscope assert: checks a profile against a file of limits.
#include "base/file.h"
#include "base/spelling.h"
#include "cli/gate.h"
#include "cli/verbs.h"
#include "job/inputs.h"
#include "report/budgets.h"

static void say_doubts(const ks_profile *profile, const char *path, const ks_budgets *budgets) {
  if (ks_profile_skips_kernels(profile))
    ks_say("%s has only the kernels that a filter or the sampler passed", path);
  bool needs_durations = false;
  KS_EACH (budget, *budgets) needs_durations |= strcmp(budget->measure, "typical") == 0;
  if (needs_durations && !KS_ROW_COUNT(profile, durations))
    ks_say("%s has no durations of single calls, so the mean stands for the typical one", path);
}

// With a file for the verdicts, the job's log still names each breach.
static int judge(const ks_profile *profile, const char *path, const ks_budgets *budgets,
                 const ks_budget_format *format, const char *output) {
  const char *flaw = ks_gate_flaw(profile, path);
  say_doubts(profile, path, budgets);
  ks_buffer text = {0};
  format->write(&text, budgets, profile, flaw);
  int status = ks_finish_into(&text, output);
  if (*output && !ks_file_is_stream(output)) {
    ks_budget_formats[0].write(&text, budgets, profile, flaw);
    ks_finish_with(&text);
  }
  return flaw || ks_breach_count(budgets) ? KS_EXIT_GATE_FAILED : status;
}

static int check(ks_options *flags, const ks_strings *paths) {
  ks_profile profile = ks_profile_empty();
  ks_budgets budgets = {0};
  ks_error error;
  const ks_budget_format *format =
      KS_CHOOSE_ROW("format", flags->format, ks_budget_formats, KS_BUDGET_FORMAT_COUNT, &error);
  bool good =
      format &&
      (paths->count == 2 || KS_FAIL(&error, "usage: kscope assert %s", ks_verb_assert.usage)) &&
      ks_inputs_are_spared(paths, flags->output, &error) &&
      ks_inputs_load(&profile, paths->at[0], &error) &&
      ks_budgets_measure(&budgets, paths->at[1], &profile, &error);
  int status =
      good ? judge(&profile, paths->at[0], &budgets, format, flags->output) : ks_refuse(&error);
  free(budgets.at);
  ks_profile_free(&profile);
  return status;
}

const ks_verb ks_verb_assert = {
    .name = "assert",
    .usage = "[OPTION...] PROFILE BUDGETS",
    .summary = "Checks a profile against a file of limits, and names each breach.",
    .option_uses = KS_FOR_ASSERT,
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = check,
};
