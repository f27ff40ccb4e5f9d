// Why the GPU has nothing to do. Each cause is one finding.
#include "analysis/findings/finders.h"

#include "analysis/gpu_account.h"
#include "analysis/holders.h"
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
  if (spots.count) found.site = spots.at->line;
  found.evidence =
      ks_format("It is idle for %s of the run. %s.", ks_percent(account.idle, account.elapsed).text,
                named.count ? ks_format("Meanwhile the host spends %s", ks_join(&named, ", "))
                            : "Under kscope run, the tool stacks names the functions");
  free(named.at);
  free(spots.at);
  return found;
}

ks_finding ks_find_gpu_waits_for_host(ks_names *names) {
  ks_finding found = waits_in_code(names->profile, false, "The GPU waits for host code");
  found.cure = "Turn that code into a kernel, run it less often, or launch the GPU's next work "
               "before it.";
  return found;
}

ks_finding ks_find_gpu_waits_for_mpi(ks_names *names) {
  ks_finding found = waits_in_code(names->profile, true, "The GPU waits for MPI");
  found.cure = "Launch the kernels that need no remote data before the wait, and finish the "
               "exchange after them.";
  return found;
}

static const ks_holder *most_remade_on_gpu(const ks_profile *profile) {
  const ks_holder *most = NULL;
  KS_EACH (space, profile->spaces)
    KS_EACH (holder, space->remade)
      if (strcmp(space->name, "Host") != 0 && !ks_is_kokkos_buffer(holder->name) &&
          ks_per_rank(profile, holder->count) >= MANY_GAPS &&
          (!most || holder->bytes > most->bytes))
        most = holder;
  return most;
}

ks_finding ks_find_gpu_waits_for_allocation(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_loss loss = repeated_gaps(profile, KS_IDLE_ALLOCATION);
  ks_finding found = idle_for(profile, &loss, "The GPU waits while memory is allocated and freed");
  const ks_holder *view = most_remade_on_gpu(profile);
  found.explains = "churn,host-allocation,fence-waits";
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
  ks_loss loss = repeated_gaps(names->profile, KS_IDLE_COPY);
  ks_finding found =
      idle_for(names->profile, &loss, "The GPU waits while the host blocks in copies");
  found.explains = "small-copies,fence-waits";
  found.evidence = ks_format("%s.", gaps_text(names, &loss));
  found.cure = "Keep the values on the device, or pack them into one copy. With an execution space "
               "and pinned memory, deep_copy does not block.";
  return found;
}

ks_finding ks_find_gpu_waits_for_launches(ks_names *names) {
  ks_loss loss = repeated_gaps(names->profile, KS_IDLE_LAUNCH);
  ks_finding found = idle_for(names->profile, &loss, "The GPU waits for the next launch");
  found.explains = "short-kernels,fence-waits";
  found.evidence = ks_format("%s.", gaps_text(names, &loss));
  found.cure = "Drop the fences between kernels, so that launches queue up. Fuse short kernels, or "
               "launch them as a Kokkos::Experimental::Graph.";
  return found;
}

// Kokkos fences inside a reduction or scan whose result goes to a scalar.
ks_finding ks_find_read_back(ks_names *names) {
  const ks_profile *profile = names->profile;
  double *lost = ks_zeroed(profile->nodes.count, sizeof *lost);
  KS_EACH_ROW (gap, profile, gpu_idle)
    if (gap->after != KS_NO_NODE && gap->after != gap->node &&
        (strcmp(gap->cause, KS_IDLE_HOST) == 0 || strcmp(gap->cause, KS_IDLE_LAUNCH) == 0))
      lost[gap->after] += fmin(gap->seconds, gap->gaps * LONGEST_WAKE_UP);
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
