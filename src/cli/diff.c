// kscope diff: compares two runs, and can fail on a slowdown.
#include "report/diff.h"

#include "base/intern.h"
#include "base/spelling.h"
#include "base/units.h"
#include "cli/gate.h"
#include "cli/verbs.h"
#include "job/inputs.h"
#include "report/html/html.h"
#include "toolkit/output.h"

#include <unistd.h>

#define LEAST_SHARE_TO_FAIL 0.01

typedef void diff_layout(ks_buffer *out, const ks_diff *diff, const ks_style *style);

static diff_layout *layout_named(const char *name, ks_error *error) {
  if (ks_same_name(name, "text")) return ks_report_diff;
  if (ks_same_name(name, "html")) return ks_report_diff_html;
  ks_error_set(error, "a diff has no format '%s'; it has text and html", name);
  return NULL;
}

static bool is_breach(const char *name, double before, double after, double percent,
                      ks_figure (*format)(double)) {
  if (after <= before * (1 + percent / 100)) return false;
  ks_say("%s went from %s to %s, which is more than %g%% above", name, format(before).text,
         format(after).text, percent);
  return true;
}

// A label fails only if its loss is also a hundredth of the run.
static bool passes(const ks_diff *diff, double percent) {
  const ks_change *whole = &diff->whole;
  bool fails = whole->verdict == KS_SLOWER &&
               is_breach("the run", whole->before.cost, whole->after.cost, percent, ks_seconds);
  KS_EACH (change, diff->changes)
    if (change->verdict == KS_SLOWER &&
        change->after.cost - change->before.cost >= LEAST_SHARE_TO_FAIL * whole->before.cost)
      fails |= is_breach(change->after.name, change->before.cost, change->after.cost, percent,
                         ks_seconds);
  KS_EACH (change, diff->memory)
    if (change->before > 0)
      fails |= is_breach(ks_format("the peak in %s", change->space), change->before, change->after,
                         percent, ks_bytes);
  return !fails;
}

static int compare(const ks_profile *profiles, const ks_strings *paths, diff_layout *layout,
                   const ks_options *flags) {
  ks_diff diff = ks_diff_of(&profiles[0], &profiles[1], flags->full_names);
  ks_style style = ks_style_for(flags, layout == ks_report_diff ? ks_report_text : NULL,
                                *flags->output ? -1 : STDOUT_FILENO);
  ks_buffer text = {0};
  layout(&text, &diff, &style);
  int status = ks_finish_into(&text, flags->output);
  if (status == KS_EXIT_OK && flags->given[KS_OPTION_fail_above]) {
    bool is_good = passes(&diff, flags->fail_above);
    for (size_t i = 0; i < paths->count; i++)
      is_good &= ks_gate_accepts(&profiles[i], paths->at[i]);
    status = is_good ? KS_EXIT_OK : KS_EXIT_GATE_FAILED;
  }
  ks_diff_free(&diff);
  return status;
}

static int diff(ks_options *flags, const ks_strings *paths) {
  ks_profile profiles[] = {ks_profile_empty(), ks_profile_empty()};
  ks_error error;
  diff_layout *layout = layout_named(flags->format, &error);
  bool good = layout &&
              (paths->count == KS_COUNT(profiles) ||
               KS_FAIL(&error, "usage: kscope diff %s", ks_verb_diff.usage)) &&
              ks_inputs_are_spared(paths, flags->output, &error) &&
              ks_inputs_load(&profiles[0], paths->at[0], &error) &&
              ks_inputs_load(&profiles[1], paths->at[1], &error);
  int status = good ? compare(profiles, paths, layout, flags) : ks_refuse(&error);
  for (size_t i = 0; i < KS_COUNT(profiles); i++) ks_profile_free(&profiles[i]);
  return status;
}

const ks_verb ks_verb_diff = {
    .name = "diff",
    .usage = "[OPTION...] BEFORE AFTER",
    .summary = "Compares two runs, label by label.",
    .option_uses = KS_FOR_DIFF,
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = diff,
};
