// kscope assert: checks a profile against a file of limits.
#include "analysis/budgets.h"
#include "base/printable.h"
#include "base/units.h"
#include "cli/gate.h"
#include "cli/verbs.h"
#include "job/inputs.h"

#include <string.h>

// A breach must not read as "2.00 s, over 2.00 s".
static void put_breach(ks_buffer *out, const ks_budget *budget) {
  ks_figure value = ks_amount(budget->value, budget->unit),
            limit = ks_amount(budget->limit, budget->unit);
  ks_printf(out, "%s of %s: ", budget->measure,
            *budget->path ? ks_printable(budget->path) : "the run");
  if (strcmp(value.text, limit.text) != 0)
    ks_printf(out, "%s, over the limit of %s\n", value.text, limit.text);
  else
    ks_printf(out, "%.15g%s, over the limit of %.15g%s\n", budget->value, budget->unit,
              budget->limit, budget->unit);
}

static int judge(const ks_profile *profile, const char *path, const ks_budgets *budgets) {
  ks_buffer text = {0};
  size_t breaches = 0;
  KS_EACH (budget, *budgets) {
    if (budget->value <= budget->limit) continue;
    put_breach(&text, budget);
    breaches++;
  }
  ks_printf(&text, "%zu of %zu limit%s kept\n", budgets->count - breaches, budgets->count,
            ks_plural((double)budgets->count));
  int status = ks_finish_with(&text);
  if (ks_profile_skips_kernels(profile))
    ks_say("%s has only the kernels that a filter or the sampler passed", path);
  return !ks_gate_accepts(profile, path) || breaches ? KS_EXIT_GATE_FAILED : status;
}

static int check(ks_options *flags, const ks_strings *paths) {
  ks_profile profile = ks_profile_empty();
  ks_budgets budgets = {0};
  ks_error error;
  bool good =
      (paths->count == 2 || KS_FAIL(&error, "usage: kscope assert %s", ks_verb_assert.usage)) &&
      ks_inputs_load(&profile, paths->at[0], &error) &&
      ks_budgets_measure(&budgets, paths->at[1], &profile, &error);
  int status = good ? judge(&profile, paths->at[0], &budgets) : ks_refuse(&error);
  free(budgets.at);
  ks_profile_free(&profile);
  return status;
}

const ks_verb ks_verb_assert = {
    .name = "assert",
    .usage = "PROFILE BUDGETS",
    .summary = "Checks a profile against a file of limits, and names each breach.",
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = check,
};
