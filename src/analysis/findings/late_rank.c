// Waiting in MPI, charged to the ranks that are late and to what makes them so.
#include "analysis/findings/finders.h"

#include "analysis/account.h"
#include "analysis/blame.h"
#include "analysis/mpi_wait.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/units.h"

enum { MOST_DELAYS = 3, LONGEST_RANKS = 40 };

static const char *delays_text(ks_names *names, const ks_blame *blame) {
  ks_strings items = {0};
  double all = 0;
  KS_EACH (delay, blame->delays) all += delay->seconds;
  KS_EACH (delay, blame->delays) {
    if (items.count == MOST_DELAYS || (items.count && delay->seconds < 0.1 * all)) break;
    const ks_hot_spot *code = &delay->code;
    const char *place = delay->node    ? ks_quoted(names, delay->node)
                        : code->callee ? ks_format("%s (%s)", code->line.function, code->callee)
                                       : code->line.function;
    KS_APPEND(items, ks_format("%.0f%% in %s", 100 * delay->seconds / all, place));
  }
  const char *text = items.count ? ks_format(" Of the difference, %s.", ks_join(&items, ", ")) : "";
  free(items.at);
  return text;
}

static ks_mpi_calls longest_wait(const ks_profile *profile, bool for_one_peer) {
  ks_mpi_split split = ks_mpi_split_of(profile);
  ks_mpi_calls longest = {.node = KS_NO_NODE, .stack = KS_NO_ROW};
  KS_EACH (calls, split)
    if (calls->wait > longest.wait && (!for_one_peer || calls->family == KS_POINT_TO_POINT))
      longest = *calls;
  free(split.at);
  return longest;
}

static const char *call_text(const ks_profile *profile, ks_mpi_calls calls) {
  ks_source_line site = ks_line_of_stack(profile, calls.stack);
  return ks_format("%s%s", ks_printable(profile->nodes.at[calls.node].name),
                   site.function ? ks_format(" at %s", ks_line_text(site)) : "");
}

static const char *cure_for(const ks_profile *profile, const ks_blame *blame) {
  bool is_host_code = blame->delays.count && !blame->delays.at->node;
  if (!is_host_code && ks_ranks_share_a_gpu(profile))
    return "Ranks share a GPU, so a late one may only be waiting for its turn on it. Run one rank "
           "for each GPU, and repartition only if this finding stays.";
  if (!blame->is_steady && !is_host_code)
    return "Repartition more often and by measured cost, or synchronize less often, so that the "
           "turns cancel out.";
  if (!blame->is_steady)
    return "Do that work in the same steps on all ranks, or spread it evenly over the steps. Else "
           "synchronize less often, so that the turns cancel out.";
  return is_host_code ? "Speed up that line, share its work among the ranks, or give the late ones "
                        "less of the other work."
                      : "Repartition by measured cost, and again as the work moves.";
}

ks_finding ks_find_late_rank(ks_names *names) {
  const ks_profile *profile = names->profile;
  if (ks_profile_is_partial(profile)) return (ks_finding){0}; // the late rank may be a missing one
  ks_blame blame = ks_blame_of(profile);
  ks_finding found = ks_finding_of_seconds(profile, blame.explained);
  if (ks_blame_explains(&blame, ks_account_of(profile).mpi_wait)) {
    const char *ranks = ks_text_elided(found.ranks = ks_ranks_text(&blame.late), LONGEST_RANKS);
    bool is_one = blame.late_count == 1;
    found.gain = found.seconds;
    found.is_upper_bound = true;
    found.title = !blame.is_steady
                      ? "Ranks take turns at being late"
                      : ks_format(is_one ? "Rank %s is late" : "Ranks %s are late", ranks);
    found.evidence =
        ks_format("%s %s, and the others for %s and then wait, most of all in %s.%s",
                  !blame.is_steady ? "In a round between MPI calls, the late one works for"
                  : is_one         ? "It works for"
                                   : "They work for",
                  ks_seconds(blame.late_work).text, ks_seconds(blame.usual_work).text,
                  call_text(profile, longest_wait(profile, false)), delays_text(names, &blame));
    found.cure = cure_for(profile, &blame);
    found.explains = "imbalance,mpi-waiting";
    found.explains_at_site = "host-code,io,host-allocation,reference-counting,sleep,blocked";
    if (blame.delays.count && blame.delays.at->node)
      found.node = ks_index_of(profile, blame.delays.at->node);
    else if (blame.delays.count)
      found.site = blame.delays.at->code.line;
    // No real partition is perfect. A function that is sped up may gain more than its waiting.
    if (found.site.function && blame.is_steady)
      found.gain = KS_MAX(found.gain, blame.late_work - blame.usual_work);
  }
  ks_blame_free(&blame);
  return found;
}

// Whatever has a known cause is absorbed by that.
ks_finding ks_find_unexplained_wait(ks_names *names) {
  const ks_profile *profile = names->profile;
  double wait = ks_account_of(profile).mpi_wait;
  if (!ks_stands_out(profile, wait / 2) || ks_profile_is_partial(profile)) return (ks_finding){0};
  // Ranks that wait for a peer come late to the next collective, where the others wait for them.
  ks_mpi_calls longest = longest_wait(profile, false), for_peer = longest_wait(profile, true);
  if (for_peer.wait > longest.wait / 2) longest = for_peer;
  ks_finding found = ks_finding_of_seconds(profile, wait);
  found.title = "Ranks wait for each other";
  found.evidence =
      ks_format("Much of that is in %s. They have about equal work, and no one function "
                "or kernel makes them late.",
                call_text(profile, longest));
  found.cure = "They may work one after another: post receives early, and compute while messages "
               "travel. --tools +trace shows the order.";
  found.site = ks_line_of_stack(profile, longest.stack);
  return found;
}
