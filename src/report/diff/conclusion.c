// A diff's answer in sentences: for the run, for what is over the limit, and for what stays open.
#include "report/diff.h"

#include "base/intern.h"

#include <math.h>

static const char *growth_text(ks_estimate ratio) {
  return ks_format("%+.1f%% (%+.1f%% to %+.1f%%)", 100 * (ratio.value - 1), 100 * (ratio.low - 1),
                   100 * (ratio.high - 1));
}

static void add_if_over(ks_strings *breaches, const ks_diff *diff, const ks_change *change) {
  if (!ks_is_over_limit(diff, change)) return;
  KS_APPEND(*breaches, ks_format("%s went from %s to %s, which is more than %g%% above: %s",
                                 change->after.name, ks_seconds(change->before.cost).text,
                                 ks_seconds(change->after.cost).text, 100 * diff->limit,
                                 growth_text(change->ratio)));
}

// Only each side's median run has a heading, so the others could be cut short unnoticed.
static const char *flaw_of(const ks_diff *diff) {
  size_t flawed = 0;
  for (const ks_profile *run = diff->runs.at; run < diff->runs.at + diff->runs.count; run++)
    flawed += !run->run.complete || ks_profile_is_partial(run);
  return flawed ? ks_format("%zu of the %zu runs ended early or lacked ranks", flawed,
                            diff->runs.count)
                : NULL;
}

static ks_strings over_limit(const ks_diff *diff) {
  ks_strings breaches = {0};
  add_if_over(&breaches, diff, &diff->whole);
  KS_EACH (change, diff->changes) add_if_over(&breaches, diff, change);
  KS_EACH (peak, diff->memory)
    if (peak->before > 0 && peak->after > peak->before * (1 + diff->limit))
      KS_APPEND(breaches,
                ks_format("the peak in %s went from %s to %s, which is more than %g%% above",
                          peak->space, ks_bytes(peak->before).text, ks_bytes(peak->after).text,
                          100 * diff->limit));
  return breaches;
}

ks_strings ks_breaches_of(const ks_diff *diff) {
  ks_strings breaches = over_limit(diff);
  if (flaw_of(diff)) KS_APPEND(breaches, flaw_of(diff));
  return breaches;
}

static double most_lost(const ks_change *change) {
  return (change->ratio.high - 1) * change->before.cost;
}

const char *ks_doubt_of(const ks_diff *diff) {
  const ks_change *first = diff->whole.runs_to_decide ? &diff->whole : NULL;
  size_t open = first != NULL;
  KS_EACH (change, diff->changes) {
    if (!change->runs_to_decide) continue;
    if (!first || (first != &diff->whole && most_lost(change) > most_lost(first))) first = change;
    open++;
  }
  if (!first || flaw_of(diff)) return NULL;
  const char *others =
      open > 1 ? ks_format(" or %zu %slabel%s", open - 1, first == &diff->whole ? "" : "other ",
                           ks_plural((double)open - 1))
               : "";
  const char *advice = first->runs_to_decide < KS_TOO_MANY_RUNS
                           ? ks_format("About %d runs on each side, taking turns, would decide",
                                       first->runs_to_decide)
                           : ks_format("It takes longer runs, a quieter machine, or %d runs and "
                                       "more on each side to decide",
                                       KS_TOO_MANY_RUNS);
  return ks_format("Undecided: whether %s%s grew by more than %g%%. %s%s.", first->after.name,
                   others, 100 * diff->limit, advice, open > 1 ? " the first" : "");
}

static const char *waiting_share(const ks_profile *profile) {
  ks_account account = ks_account_of(profile);
  return ks_intern(ks_percent(account.descheduled, account.elapsed).text);
}

static void put_breaches(ks_page *page, const ks_diff *diff) {
  ks_strings breaches = over_limit(diff);
  if (breaches.count) ks_page_say(page, KS_ALARM, "Over the limit");
  KS_EACH (breach, breaches) ks_page_say(page, KS_PLAIN, "  %s", *breach);
  free(breaches.at);
}

void ks_put_diff_conclusion(ks_page *page, const ks_diff *diff) {
  const ks_change *whole = &diff->whole;
  const char *doubt = ks_doubt_of(diff);
  bool has_changed = whole->verdict == KS_SLOWER || whole->verdict == KS_FASTER;
  ks_page_gap(page);
  if (flaw_of(diff))
    ks_page_say(page, KS_ALARM, "%s, so these figures may mislead%s.", flaw_of(diff),
                diff->is_gate ? ", and the gate fails" : "");
  if (whole->ratio.value > 0)
    ks_page_say(page, KS_STRONG, "The run %s: %s.",
                has_changed ? ks_format("is %s", ks_verdict_name(whole->verdict))
                : whole->verdict == KS_UNDECIDED ? "may or may not have changed"
                                                 : "is the same within noise",
                growth_text(whole->ratio));
  if (diff->is_loaded)
    ks_page_say(page, KS_PLAIN,
                "The machine was busy: the program waited for a core for %s of its time before, "
                "and %s after. The times of the run and its labels leave that out.",
                waiting_share(diff->before), waiting_share(diff->after));
  if (diff->core_speed > 0)
    ks_page_say(page, KS_PLAIN,
                "The core's own speed varied between the runs, and was %s %s after than before. "
                "The times of the run and its labels allow for that.",
                ks_percent(fabs(diff->core_speed - 1), 1).text,
                diff->core_speed > 1 ? "higher" : "lower");
  if (doubt) ks_page_say(page, KS_PLAIN, "%s", doubt);
  if (diff->is_gate) put_breaches(page, diff);
}
