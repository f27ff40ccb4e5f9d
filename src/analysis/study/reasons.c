// Why a part of the account does not scale, in words, from the typical run of a point.
#include "analysis/study/stages.h"

#include "analysis/blame.h"
#include "analysis/cost.h"
#include "analysis/findings.h"
#include "analysis/mpi_sites.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <math.h>

#define SHORT_CALL 20e-6     // starting threads or a GPU takes a good part of this
#define SMALL_MESSAGE 4096.0 // up to here a message costs its latency, whatever its size
#define UNCHANGED 0.8        // of its time is left, so it was not divided at all

static size_t row_of(const ks_limit *limit, const ks_scaling_step *step) {
  return (size_t)(limit->label - step->study->labels.at);
}

static const char *times_text(const ks_scaling_step *step, double first, double now) {
  if (first < 0.005 * now)
    return ks_format("%s, and next to nothing with %s.", ks_seconds(now).text, step->first->name);
  return ks_format("%s with %s, and %s here where %s would be ideal.", ks_seconds(first).text,
                   step->first->name, ks_seconds(now).text,
                   ks_seconds(first * step->point->ideal).text);
}

static void add_evidence(ks_limit *limit, const char *text) {
  limit->evidence = ks_format("%s %s", limit->evidence, text);
}

// The costliest node that counts towards the limit's label, or NULL.
static const ks_node *node_of(const ks_limit *limit, const ks_scaling_step *step) {
  const ks_node *found = NULL;
  if (!step->profile) return NULL;
  KS_EACH (label, step->point->typical->labels) {
    if (label->row != row_of(limit, step)) continue;
    KS_EACH (node, step->profile->nodes)
      if (node->name == label->label && node->kind_name == label->kind_name &&
          (!found || ks_cost(node) > ks_cost(found)))
        found = node;
  }
  return found;
}

// Of all threads' time inside a kernel, the share in which they had no work; 0 if it is unknown.
static double idle_share(const ks_profile *profile, const ks_node *like, double threads) {
  const double enough_seconds = 0.05;
  double working = 0, open = 0;
  KS_EACH_ROW (sample, profile, samples) {
    if (sample->node == KS_NO_NODE || profile->nodes.at[sample->node].name != like->name ||
        !ks_is_on_cpu(sample))
      continue;
    if (ks_is_main_sample(sample)) open += sample->seconds;
    if (ks_sample_is(sample, KS_RUNNING)) working += sample->seconds;
  }
  return open < enough_seconds ? 0 : fmax(1 - working / (open * threads), 0);
}

static const char *why_work_stays(const ks_limit *limit, const ks_scaling_step *step,
                                  const ks_node *node) {
  const ks_digest *first = step->first->typical, *run = step->point->typical;
  const ks_label_figures *before = &step->first->labels[row_of(limit, step)],
                         *now = &step->point->labels[row_of(limit, step)];
  bool has_more_threads = run->threads > first->threads && !run->is_on_gpu,
       is_strong = step->study->kind == KS_STRONG_SCALING,
       is_slower = is_strong && now->spent > before->spent / UNCHANGED;
  double each = ks_ratio(now->spent, now->calls),
         idle = node && has_more_threads ? idle_share(step->profile, node, run->threads) : 0;
  if (before->calls == 0) return "";
  if (step->study->may_be_weak) return "That is to be expected if the problem grows.";
  if (now->calls > 1.5 * before->calls)
    return ks_format("Each rank calls it %s times, and no longer %s.", ks_count(now->calls).text,
                     ks_count(before->calls).text);
  if (each < SHORT_CALL && (has_more_threads || run->is_on_gpu))
    return ks_format("A call takes only %s, which is too short to gain from being divided.",
                     ks_seconds(each).text);
  if (idle > 0.25 && ks_is_any_kernel(limit->label->kind))
    return ks_format("Its threads have no work for %.0f%% of their time in it.", 100 * idle);
  if (is_slower)
    return has_more_threads
               ? "More threads make it slower, as when they contend for atomics or cache lines."
               : ks_format("More %s make it slower, so its work seems to grow with them.",
                           step->series->unit);
  if (!is_strong)
    return "Either its work grows with the whole problem, or it shares memory bandwidth.";
  if (now->spent >= UNCHANGED * before->spent && run->ranks > first->ranks)
    return "Each rank seems to do all of it, unless memory bandwidth is the limit.";
  if (run->is_on_gpu) return "A part of it is not divided, or its share no longer fills a GPU.";
  return "A part of it is not divided, or the cores share its memory bandwidth.";
}

static const char *name_in(const ks_study_point *point, size_t row) {
  KS_EACH (label, point->typical->labels)
    if (label->row == row) return label->name;
  return NULL;
}

static void explain_work(ks_limit *limit, const ks_scaling_step *step) {
  const double poor_efficiency = 0.6, hot_share = 0.4;
  const ks_node *node = node_of(limit, step);
  size_t row = row_of(limit, step);
  const char *old_name = name_in(step->first, row);
  ks_study_label here = *limit->label;
  if (name_in(step->point, row)) here.name = name_in(step->point, row);
  double efficiency = ks_scaling_efficiency(step->point, step->first->labels[row].spent,
                                            step->point->labels[row].spent);
  limit->title = efficiency < poor_efficiency
                     ? ks_format("%s does not scale", ks_label_text(&here))
                     : ks_format("%s scales at %.0f%%", ks_label_text(&here), 100 * efficiency);
  const char *why =
      ks_kind_is(limit->label->kind, KS_IS_WORK) ? why_work_stays(limit, step, node) : "";
  if (*why) add_evidence(limit, why);
  if (limit->label->is_loose && old_name && old_name != here.name)
    add_evidence(limit,
                 ks_format("With %s it was another variant, %s.", step->first->name, old_name));
  if (!node) return;
  limit->site = ks_call_site_of(step->profile, ks_index_of(step->profile, node));
  ks_hot_spots lines = ks_hot_lines_of(step->profile, node);
  if (lines.count && lines.at->seconds >= hot_share)
    add_evidence(limit, ks_format("%.0f%% of it is at %s.", 100 * lines.at->seconds,
                                  ks_line_text(lines.at->line)));
  free(lines.at);
}

static void explain_function(ks_limit *limit, const ks_scaling_step *step, bool is_blocked) {
  const ks_digest *first = step->first->typical, *run = step->point->typical;
  double before = step->first->labels[row_of(limit, step)].spent,
         now = step->point->labels[row_of(limit, step)].spent;
  limit->site = limit->label->site;
  const char *callee = NULL;
  KS_EACH (label, run->labels)
    if (label->row == row_of(limit, step)) limit->site = label->site, callee = label->callee;
  if (callee && ks_starts_with_any(callee, "MPI_ PMPI_ mpi_ pmpi_ ")) {
    limit->code = "mpi-wait";
    limit->title = ks_format("%s in %s", callee, limit->label->name);
    add_evidence(limit, "The tool mpi was off, which would tell waiting from transfer.");
    return;
  }
  limit->title =
      ks_format(is_blocked ? "%s is blocked in I/O, a sleep or a lock" : "Serial host code in %s",
                limit->label->name);
  if (now > before / UNCHANGED && run->ranks > first->ranks)
    add_evidence(limit, step->study->kind == KS_WEAK_SCALING
                            ? "It grows with the ranks or with the whole problem."
                            : "It grows with the ranks.");
  else if (!is_blocked && run->ranks <= first->ranks && !run->is_on_gpu)
    add_evidence(limit, "It runs on one thread, outside all kernels.");
  else if (now >= UNCHANGED * before && step->study->kind == KS_STRONG_SCALING)
    add_evidence(limit, ks_format("More %s do not shorten it.", step->series->unit));
  if (callee) add_evidence(limit, ks_format("Most of it is in %s.", callee));
  if (run->is_on_gpu) add_evidence(limit, "The GPU is idle meanwhile.");
}

// The site with the most waiting or transfer, over all sizes of message.
static ks_mpi_calls main_mpi_site(const ks_profile *profile, bool by_wait) {
  ks_mpi_sites sites = ks_mpi_sites_of(profile);
  ks_mpi_calls most = {.node = KS_NO_NODE};
  double longest = 0;
  KS_EACH (site, sites) {
    double seconds = by_wait ? site->all.wait : site->all.time - site->all.wait;
    if (seconds > longest) longest = seconds, most = site->all;
  }
  ks_mpi_sites_free(&sites);
  return most;
}

static void name_mpi_site(ks_limit *limit, const ks_profile *profile, bool is_wait) {
  ks_mpi_calls site =
      profile ? main_mpi_site(profile, is_wait) : (ks_mpi_calls){.node = KS_NO_NODE};
  if (site.node == KS_NO_NODE) return;
  double bytes = site.bytes / site.calls;
  limit->site = ks_line_of_stack(profile, site.stack);
  add_evidence(limit,
               ks_format("Most of all in %s: %s calls on each rank, of %s%s.",
                         ks_printable(profile->nodes.at[site.node].name),
                         ks_count(site.calls / profile->ranks.count).text, ks_bytes(bytes).text,
                         !is_wait && bytes < SMALL_MESSAGE ? ", so the cost is latency" : ""));
}

// Returns false if no rank's own work accounts for the waiting.
static bool blame_late_ranks(ks_limit *limit, const ks_scaling_step *step) {
  enum { LONGEST_RANKS = 40 };
  const ks_profile *profile = step->profile;
  ks_blame blame = ks_blame_of(profile);
  // Turns at being late are also what a lack of cores looks like.
  bool is_crowded = ks_is_crowded(step->point),
       is_known = ks_blame_explains(&blame, limit->seconds) && (blame.is_steady || !is_crowded);
  if (is_known) {
    limit->code = "imbalance";
    limit->title = blame.is_steady
                       ? ks_format(blame.late_count == 1 ? "Imbalance: rank %s is late"
                                                         : "Imbalance: ranks %s are late",
                                   ks_text_elided(ks_ranks_text(&blame.late), LONGEST_RANKS))
                       : "Imbalance: ranks take turns at being late";
    add_evidence(limit, ks_format("A late rank works for %s%s, and the others for %s.",
                                  ks_seconds(blame.late_work).text,
                                  blame.is_steady ? "" : " between MPI calls",
                                  ks_seconds(blame.usual_work).text));
  }
  if (is_known && blame.delays.count) {
    const ks_delay *most = blame.delays.at;
    limit->site =
        most->node ? ks_call_site_of(profile, ks_index_of(profile, most->node)) : most->code.line;
    add_evidence(limit,
                 ks_format("The largest difference is in %s.",
                           most->node ? ks_name_alone(most->node->kind, most->node->name, false)
                                      : most->code.line.function));
  }
  if (is_known && blame.explained < 0.75 * limit->seconds)
    add_evidence(
        limit, ks_format("That accounts for %s of the waiting.", ks_seconds(blame.explained).text));
  if (!is_known && is_crowded)
    add_evidence(limit, "A rank that has no core holds up the others, so give each one first.");
  ks_blame_free(&blame);
  return is_known;
}

// Without a table of ranks, the labels' own spread over ranks tells where they differ.
static bool blame_uneven_label(ks_limit *limit, const ks_scaling_step *step) {
  const ks_label_figures *figures = step->point->labels, *most = NULL;
  for (const ks_label_figures *one = figures; one < figures + step->study->labels.count; one++)
    if (one->spent > 0 && one->spending <= KS_SPENT_IN_COPIES &&
        (!most || one->seconds.median - one->mean > most->seconds.median - most->mean))
      most = one;
  if (!most || most->seconds.median - most->mean < limit->seconds / 2) return false;
  limit->code = "imbalance";
  limit->label = &step->study->labels.at[most - figures];
  limit->title = ks_format("Imbalance in %s", ks_label_text(limit->label));
  add_evidence(limit,
               ks_format("It takes %s on the slowest rank, and %s on the mean one.",
                         ks_seconds(most->seconds.median).text, ks_seconds(most->mean).text));
  return true;
}

static void explain_waiting(ks_limit *limit, const ks_scaling_step *step) {
  bool knows_ranks = step->profile && KS_ROW_COUNT(step->profile, ranks);
  if (!(knows_ranks ? blame_late_ranks : blame_uneven_label)(limit, step))
    name_mpi_site(limit, step->profile, true);
}

static void explain_lost_cores(ks_limit *limit, const ks_scaling_step *step) {
  const char *why = "Other processes took them, or the job has more threads than cores.";
  if (step->profile) {
    ks_names names = ks_names_of(step->profile, false);
    ks_findings findings = ks_findings_of(&names);
    for (size_t i = findings.count; i-- > 0;)
      if (ks_list_has("shared-core oversubscribed cpu-quota", findings.at[i].code))
        why = ks_format("%s %s", findings.at[i].evidence, findings.at[i].cure);
    free(findings.at);
    ks_names_free(&names);
  }
  add_evidence(limit, why);
}

static bool is_named(const ks_scaling_step *step, size_t row) {
  KS_EACH (limit, step->point->limits)
    if (limit->label == &step->study->labels.at[row]) return true;
  return false;
}

// What is left of a spending once its large labels have been named, and the largest in that.
static void explain_small_labels(ks_limit *limit, ks_spending spending,
                                 const ks_scaling_step *step) {
  double first = step->first->spent[spending], now = step->point->spent[spending], most = 0;
  const ks_study_label *largest = NULL;
  bool is_rest = false;
  for (size_t row = 0; row < step->study->labels.count; row++) {
    double its_first = step->first->labels[row].spent, its_now = step->point->labels[row].spent;
    if (step->point->labels[row].spending != spending || its_now == 0) continue;
    if (is_named(step, row)) {
      first -= its_first, now -= its_now, is_rest = true;
    } else if (its_now - its_first * step->point->ideal > most) {
      most = its_now - its_first * step->point->ideal;
      largest = &step->study->labels.at[row];
    }
  }
  if (is_rest) limit->title = ks_format("Further %c%s", tolower(*limit->title), limit->title + 1);
  limit->evidence = times_text(step, fmax(first, 0), now);
  if (largest && most < limit->seconds)
    add_evidence(limit, ks_format("The most, %s, is lost in %s.", ks_seconds(most).text,
                                  largest->site.function ? ks_function_and_line(largest->site)
                                                         : largest->name));
  if (spending != KS_SPENT_ELSEWHERE) return;
  add_evidence(limit, step->point->typical->is_sampled
                          ? "The samples do not show what it is."
                          : "Under kscope run, the tools stacks and mpi would tell what it is.");
}

// For these, nothing at all would be ideal.
static void explain_overhead(ks_limit *limit, ks_spending spending, const ks_scaling_step *step) {
  double first = step->first->spent[spending], now = step->point->spent[spending];
  limit->evidence =
      ks_format("That is %s of the run, and was %s with %s.",
                ks_percent(now, step->point->seconds.median).text,
                ks_percent(first, step->first->seconds.median).text, step->first->name);
  if (spending == KS_SPENT_WAITING) explain_waiting(limit, step);
  if (spending == KS_SPENT_IN_TRANSFER) name_mpi_site(limit, step->profile, false);
  if (spending == KS_SPENT_WITHOUT_CORE) explain_lost_cores(limit, step);
}

void ks_explain_limit(ks_limit *limit, ks_spending spending, const ks_scaling_step *step) {
  static const char *const words[KS_SPENDING_COUNT][2] = {
      [KS_SPENT_IN_KERNELS] = {"kernel", "Kernels"},
      [KS_SPENT_IN_COPIES] = {"copy", "Copies"},
      [KS_SPENT_IN_FENCES] = {"fence", "Fences"},
      [KS_SPENT_WAITING] = {"mpi-wait", "Waiting for other ranks"},
      [KS_SPENT_IN_TRANSFER] = {"mpi-transfer", "MPI transfer"},
      [KS_SPENT_ON_HOST] = {"host-code", "Serial host code"},
      [KS_SPENT_BLOCKED] = {"blocked", "Time blocked in I/O, sleeps and locks"},
      [KS_SPENT_WITHOUT_CORE] = {"lost-cores", "Lost cores: ready to run, but without one"},
      [KS_SPENT_LAUNCHING] = {"launch", "Launch latency, which leaves the GPU idle"},
      [KS_SPENT_ALLOCATING] = {"allocation", "Allocating, which leaves the GPU idle"},
      [KS_SPENT_IN_KSCOPE] = {"kscope", "The cost of kscope itself"},
      [KS_SPENT_ELSEWHERE] = {"outside", "Time outside all kernels"}};
  limit->code = words[spending][0];
  limit->title = words[spending][1];
  if (!limit->label) {
    bool is_overhead = spending == KS_SPENT_WAITING || spending == KS_SPENT_IN_TRANSFER ||
                       spending == KS_SPENT_WITHOUT_CORE || spending == KS_SPENT_IN_KSCOPE;
    (is_overhead ? explain_overhead : explain_small_labels)(limit, spending, step);
    return;
  }
  size_t row = row_of(limit, step);
  limit->evidence =
      times_text(step, step->first->labels[row].spent, step->point->labels[row].spent);
  if (limit->label->kind == KS_FUNCTION)
    explain_function(limit, step, strcmp(limit->label->kind_name, "blocked") == 0);
  else if (limit->label->kind == KS_REGION)
    limit->title = ks_format("Time outside kernels in the region %s", limit->label->name);
  else
    explain_work(limit, step);
}
