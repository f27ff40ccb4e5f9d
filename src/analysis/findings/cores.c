// Cores that the program lacks, and cores that it leaves idle.
#include "analysis/findings/facts.h"

#include "analysis/account.h"
#include "base/intern.h"
#include "base/units.h"

ks_finding ks_find_descheduled(ks_names *names) {
  ks_account account = ks_account_of(names->profile);
  if (!ks_stands_out(names->profile, account.descheduled)) return (ks_finding){0};
  ks_finding found = ks_finding_of_seconds(names->profile, account.descheduled);
  found.gain = found.seconds;
  found.explains = "idle-threads,imbalance,mpi-waiting,slow-node";
  found.title = "The program waits for a core";
  found.evidence = "Its main thread was ready to run while something else had the core, so all "
                   "times here are stretched.";
  found.cure = "Run it on a node of its own, or with fewer ranks and threads.";
  return found;
}

typedef struct {
  double all, by_workers;
} kernel_work;

static const char *cure_for_idling(const ks_node *kernel, kernel_work worked) {
  const double next_to_nothing = 0.01;
  if (ks_backend_of(ks_device_id(kernel)) == KS_SERIAL)
    return "It runs in Kokkos::Serial; give it the default execution space.";
  if (worked.by_workers < next_to_nothing * worked.all)
    return "Only the first thread gets work, as when the range or league has one iteration. "
           "Flatten more loops into it, or use an MDRangePolicy.";
  return "Its iterations are uneven or too few. Use Kokkos::Schedule<Kokkos::Dynamic> with a chunk "
         "size, or make more of its loops parallel.";
}

// What all threads together did not work on a kernel is lost; a launch's own cost has its own
// finding.
ks_finding ks_find_idle_threads(ks_names *names) {
  const double shortest_call = 50e-6, enough_busy = 0.75;
  const ks_profile *profile = names->profile;
  double threads = profile->run.workers;
  if (threads <= 1 || !ks_was_sampled(profile) ||
      ks_profile_has_warning(profile, KS_WARN_NOT_SAMPLED))
    return (ks_finding){0};
  kernel_work *worked = ks_zeroed(profile->nodes.count, sizeof *worked);
  KS_EACH_ROW (sample, profile, samples) {
    if (sample->node == KS_NO_NODE || ks_sample_is(sample, KS_IDLE) || !ks_is_on_cpu(sample))
      continue;
    worked[sample->node].all += sample->seconds;
    if (!ks_is_main_sample(sample)) worked[sample->node].by_workers += sample->seconds;
  }
  ks_loss loss = {0};
  int kernels = 0;
  KS_EACH (node, profile->nodes) {
    double needed = worked[ks_index_of(profile, node)].all / threads;
    if (!ks_is_kernel(node->kind) || node->is.host_time <= shortest_call * node->is.calls ||
        needed == 0 || needed > enough_busy * node->is.self)
      continue;
    ks_loss_add(&loss, node, node->is.self - needed);
    kernels++;
  }
  ks_finding found = ks_finding_about(profile, &loss);
  // Small kernels have so few samples that some seem idle by chance.
  if (loss.worst && ks_stands_out(profile, found.seconds) &&
      ks_stands_out(profile, 2 * ks_per_rank(profile, loss.most))) {
    found.title = kernels > 1 ? "Threads idle in kernels" : "Threads idle in a kernel";
    found.evidence = ks_format(
        "On average %.1f of %.0f threads work in %s.%s",
        worked[found.node].all / loss.worst->is.self, threads, ks_quoted(names, loss.worst),
        kernels > 1 ? ks_format(" That loses %s, and %s the rest.",
                                ks_seconds(ks_per_rank(profile, loss.most)).text,
                                ks_counted(kernels - 1, "other kernel"))
                    : "");
    found.cure = cure_for_idling(loss.worst, worked[found.node]);
  }
  free(worked);
  return found;
}
