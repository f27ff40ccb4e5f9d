// Why the GPU has nothing to do. Each cause is one finding.
#include "analysis/findings/facts.h"

#include "analysis/gpu_account.h"
#include "base/intern.h"
#include "base/text.h"
#include "base/units.h"
#include "catalog/gpu_words.h"

#include <math.h>

// What happens only a few times is set-up, such as loading a kernel at its first launch.
enum { MANY_GAPS = 20, NAMED_FUNCTIONS = 3 };
// What is left of a longer gap after a result is the host's own work.
#define LONGEST_WAKE_UP 10e-6

// Nothing unless it stands out. With records missing, a gap may not be one.
static ks_finding idle_for(const ks_profile *profile, const ks_loss *loss, const char *title) {
  ks_finding found = ks_finding_about(profile, loss);
  const double most_missing = 0.01;
  if (ks_stands_out(profile, found.seconds) &&
      profile->run.device_unresolved <= most_missing * profile->run.device_launches)
    found.title = title;
  return found;
}

static double wake_up_in(const ks_gpu_idle_row *gap) {
  bool is_waking = strcmp(gap->cause, KS_IDLE_HOST) == 0 || strcmp(gap->cause, KS_IDLE_LAUNCH) == 0;
  return is_waking && gap->after != KS_NO_NODE && gap->after != gap->node
             ? fmin(gap->seconds, gap->gaps * LONGEST_WAKE_UP)
             : 0;
}

double *ks_gpu_idle_around(const ks_profile *profile) {
  double *idle = ks_zeroed(profile->nodes.count, sizeof *idle);
  KS_EACH_ROW (gap, profile, gpu_idle)
    if (gap->node != KS_NO_NODE && strcmp(gap->cause, KS_IDLE_COPY) == 0)
      idle[gap->node] += gap->seconds;
    else if (gap->after != KS_NO_NODE)
      idle[gap->after] += wake_up_in(gap);
  return idle;
}

// Its `calls` are the gaps.
static ks_loss repeated_gaps(const ks_profile *profile, const char *cause) {
  ks_loss loss = {0};
  double *by_node = ks_zeroed(profile->nodes.count, sizeof *by_node);
  KS_EACH_ROW (gap, profile, gpu_idle) {
    if (strcmp(gap->cause, cause) != 0 || ks_per_rank(profile, gap->gaps) < MANY_GAPS) continue;
    loss.seconds += gap->seconds;
    loss.calls += gap->gaps;
    if (gap->node == KS_NO_NODE || (by_node[gap->node] += gap->seconds) <= loss.most) continue;
    loss.most = by_node[gap->node];
    loss.worst = &profile->nodes.at[gap->node];
  }
  free(by_node);
  return loss;
}

static const char *gaps_text(ks_names *names, const ks_loss *loss) {
  return ks_format("It stands still %s times, for %s each%s", ks_count(loss->calls).text,
                   ks_seconds(ks_ratio(loss->seconds, loss->calls)).text,
                   loss->worst ? ks_format(", above all at %s", ks_quoted(names, loss->worst))
                               : "");
}

static ks_finding waits_in_code(const ks_profile *profile, bool in_mpi, const char *title) {
  ks_gpu_account account = ks_gpu_account_of(profile);
  double seconds = in_mpi ? account.mpi : account.host;
  ks_finding found =
      idle_for(profile, &(ks_loss){.seconds = seconds * profile->ranks.count}, title);
  ks_hot_spots spots = ks_gpu_idle_functions(profile, in_mpi);
  ks_strings named = {0};
  for (size_t i = 0; i < KS_MIN(spots.count, NAMED_FUNCTIONS); i++)
    if (!i || spots.at[i].seconds > seconds / 10)
      KS_APPEND(named, ks_format("%s in %s", ks_seconds(spots.at[i].seconds).text,
                                 ks_function_and_line(spots.at[i].line)));
  // A library with no known caller is no place to change.
  for (size_t i = KS_MIN(spots.count, NAMED_FUNCTIONS); i-- > 0;)
    if (spots.at[i].line.line || !found.site.line) found.site = spots.at[i].line;
  found.evidence =
      ks_format("It is idle for %s of the run. %s.", ks_percent(account.idle, account.elapsed).text,
                named.count ? ks_format("Meanwhile the host spends %s", ks_join(&named, ", "))
                            : "Under kscope run, the tool stacks names the functions");
  free(named.at);
  free(spots.at);
  return found;
}

static bool host_works_on_copies(const ks_profile *profile) {
  double all = 0, after_copies = 0;
  KS_EACH_ROW (gap, profile, gpu_idle) {
    if (strcmp(gap->cause, KS_IDLE_HOST) != 0) continue;
    all += gap->seconds;
    if (gap->after != KS_NO_NODE && profile->nodes.at[gap->after].kind == KS_COPY)
      after_copies += gap->seconds;
  }
  return after_copies > all / 2;
}

// Kokkos's own kernels fill and copy mirrors, which other findings are about.
static ks_finding waits_for_host_kernels(ks_names *names) {
  const ks_profile *profile = names->profile;
  double all = 0, *sampled = ks_zeroed(profile->nodes.count, sizeof *sampled);
  KS_EACH_ROW (sample, profile, gpu_idle_samples)
    if (sample->node != KS_NO_NODE && ks_ran_on_host(&profile->nodes.at[sample->node]))
      all += sample->seconds, sampled[sample->node] += sample->seconds;
  double scale = ks_ratio(ks_gpu_account_of(profile).host_kernels * profile->ranks.count, all);
  ks_loss loss = {0};
  KS_EACH (node, profile->nodes)
    if (sampled[ks_index_of(profile, node)] > 0 && !ks_starts_with(node->name, "Kokkos::"))
      ks_loss_add(&loss, node, scale * sampled[ks_index_of(profile, node)]);
  free(sampled);
  if (!loss.worst) return (ks_finding){0};
  ks_finding found = idle_for(profile, &loss, "The GPU waits for kernels on the host");
  found.evidence = ks_format("Most of that is in %s.", ks_quoted(names, loss.worst));
  found.cure = "Give it the default execution space, with its Views on the device, or launch the "
               "GPU's next work before it.";
  return found;
}

ks_finding ks_find_gpu_waits_for_host(ks_names *names) {
  ks_finding found = waits_in_code(names->profile, false, "The GPU waits for host code");
  ks_finding for_kernels = waits_for_host_kernels(names);
  if (for_kernels.seconds > found.seconds) return for_kernels;
  // As a kernel, the code would not need its data copied there and back.
  if (host_works_on_copies(names->profile))
    found.gain = found.seconds + fmin(ks_find_round_trips(names).seconds, found.seconds);
  found.is_upper_bound = true;
  found.cure = "Turn that code into a kernel, run it less often, or launch the GPU's next work "
               "before it.";
  return found;
}

ks_finding ks_find_gpu_waits_for_mpi(ks_names *names) {
  ks_finding found = waits_in_code(names->profile, true, "The GPU waits for MPI");
  // Overlap hides no more of the exchange than there are kernels to run meanwhile.
  found.gain = fmin(found.seconds, ks_gpu_account_of(names->profile).kernels);
  found.is_upper_bound = true;
  found.cure = "Launch the kernels that need no remote data before the wait, and finish the "
               "exchange after them.";
  return found;
}

ks_finding ks_find_gpu_waits_for_allocation(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_loss loss = repeated_gaps(profile, KS_IDLE_ALLOCATION);
  ks_finding found = idle_for(profile, &loss, "The GPU waits while memory is allocated and freed");
  if (!found.title) return found;
  ks_churn churn = ks_churn_of(profile, false);
  const ks_holder *view = churn.costliest;
  found.explains = "churn,host-allocation,fence-waits";
  ks_loss fills = churn.fills;
  double *idle = ks_gpu_idle_around(profile);
  if (fills.worst) fills.seconds += idle[ks_index_of(profile, fills.worst)];
  free(idle);
  found.gain = found.seconds + ks_per_rank(profile, fills.seconds);
  found.evidence = ks_format("%s.", gaps_text(names, &loss));
  if (view) {
    found.evidence = ks_format("%s '%s' is made %s times, %s each time.", found.evidence,
                               ks_shown_label(view->name), ks_count(view->count).text,
                               ks_bytes(view->bytes / view->count).text);
    found.site = ks_allocation_site_of(profile, view->name);
  }
  found.cure =
      "Allocate once outside the loop, and use Kokkos::realloc only when a View must grow.";
  return found;
}

ks_finding ks_find_gpu_waits_for_copies(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_loss loss = repeated_gaps(profile, KS_IDLE_COPY);
  ks_finding found = idle_for(profile, &loss, "The GPU waits while the host blocks in copies");
  // A short copy's own time on the GPU is latency too, and so is the wake-up after it.
  double *idle = ks_gpu_idle_around(profile), lost = 0;
  KS_EACH (node, profile->nodes)
    if (node->kind == KS_COPY && ks_per_rank(profile, node->is.calls) >= MANY_GAPS)
      lost += idle[ks_index_of(profile, node)] +
              fmin(node->is.device_time, node->is.calls * LONGEST_WAKE_UP);
  free(idle);
  found.gain = fmax(found.seconds, ks_per_rank(profile, lost));
  found.is_upper_bound = true;
  found.explains = "small-copies,fence-waits";
  found.evidence = ks_format("%s.", gaps_text(names, &loss));
  found.cure = "Keep the values on the device, or pack them into one copy. With an execution space "
               "and pinned memory, deep_copy does not block.";
  return found;
}

// The program's own fence that is called most. Kokkos names itself in those that it needs.
static const ks_node *commonest_fence(const ks_profile *profile) {
  const ks_node *most = NULL;
  KS_EACH (node, profile->nodes)
    if (node->kind == KS_FENCE &&
        (!strstr(node->name, "Kokkos::") || strstr(node->name, "Unnamed")) &&
        (node->parent == KS_NO_NODE || profile->nodes.at[node->parent].kind == KS_REGION) &&
        (!most || node->is.calls > most->is.calls))
      most = node;
  return most;
}

ks_finding ks_find_gpu_waits_for_launches(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_loss loss = repeated_gaps(profile, KS_IDLE_LAUNCH);
  ks_finding found = idle_for(profile, &loss, "The GPU waits for the next launch");
  // On a shared GPU, a kernel may be waiting for another rank's turn to end.
  if (!found.title ||
      (loss.seconds > 2 * LONGEST_WAKE_UP * loss.calls && ks_ranks_share_a_gpu(profile)))
    return (ks_finding){0};
  double waking = 0;
  KS_EACH_ROW (gap, profile, gpu_idle)
    if (strcmp(gap->cause, KS_IDLE_HOST) == 0) waking += wake_up_in(gap);
  found.gain = ks_per_rank(profile, loss.seconds + fmin(waking, loss.seconds) +
                                        ks_gpu_time_of_short_kernels(profile));
  found.is_upper_bound = true;
  found.explains = "short-kernels,fence-waits";
  found.evidence = ks_format("%s.", gaps_text(names, &loss));
  found.cure = "Drop the fences between kernels, so that launches queue up. Fuse short kernels, or "
               "launch them as a Kokkos::Experimental::Graph.";
  const ks_node *fence = commonest_fence(profile);
  if (!fence || fence->is.calls < loss.calls / 2) return found;
  found.node = ks_index_of(profile, fence);
  found.evidence = ks_format("%s The program fences about as often, in %s.", found.evidence,
                             ks_quoted(names, fence));
  found.cure = "Unless the host or MPI reads the results, drop that fence, so that launches queue "
               "up. Kernels on one instance run in order anyway.";
  return found;
}

// Kokkos fences inside a reduction or scan whose result goes to a scalar.
ks_finding ks_find_read_back(ks_names *names) {
  const ks_profile *profile = names->profile;
  double *lost = ks_gpu_idle_around(profile);
  ks_loss loss = {0};
  KS_EACH (node, profile->nodes) {
    const ks_node *outer = node->parent == KS_NO_NODE ? NULL : &profile->nodes.at[node->parent];
    if (node->kind != KS_FENCE || !outer || (outer->kind != KS_REDUCE && outer->kind != KS_SCAN) ||
        node->is.calls < outer->is.calls / 2 || lost[node->parent] == 0)
      continue;
    ks_loss_add(&loss, outer, lost[node->parent]);
    lost[node->parent] = 0;
  }
  free(lost);
  if (!loss.worst) return (ks_finding){0};
  ks_finding found = idle_for(profile, &loss, "The GPU waits while each result is read back");
  found.gain = found.seconds;
  found.explains = "gpu-waits-for-launches,gpu-waits-for-host,short-kernels,fence-waits";
  found.evidence = ks_format("%s reductions return a scalar, above all %s. After each, the GPU is "
                             "idle for %s.",
                             ks_count(loss.calls).text, ks_quoted(names, loss.worst),
                             ks_seconds(loss.seconds / loss.calls).text);
  found.cure =
      "Reduce into a View on the device and read it in the next kernel; copy it to the host "
      "only every few iterations.";
  return found;
}
