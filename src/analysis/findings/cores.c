// Cores that the program lacks, and cores that it leaves idle.
#include "analysis/findings/finders.h"

#include "analysis/account.h"
#include "base/intern.h"
#include "base/units.h"

#include <math.h>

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

// What all threads together did not work on a kernel is lost; a launch's own cost has its own
// finding.
ks_finding ks_find_idle_threads(ks_names *names) {
  const double shortest_call = 50e-6;
  const ks_profile *profile = names->profile;
  double threads = profile->run.workers, *worked = ks_zeroed(profile->nodes.count, sizeof *worked);
  KS_EACH_ROW (sample, profile, samples)
    if (sample->node != KS_NO_NODE && !ks_sample_is(sample, KS_IDLE) && ks_is_on_cpu(sample))
      worked[sample->node] += sample->seconds;
  ks_loss loss = {0};
  KS_EACH (node, profile->nodes)
    if (ks_is_kernel(node->kind) && node->is.host_time > shortest_call * node->is.calls &&
        threads > 1)
      ks_loss_add(&loss, node,
                  fmax(node->is.self - worked[ks_index_of(profile, node)] / threads, 0));
  double busy =
      loss.worst ? ks_ratio(worked[ks_index_of(profile, loss.worst)], loss.worst->is.self) : 0;
  free(worked);
  if (!ks_was_sampled(profile) || ks_profile_has_warning(profile, KS_WARN_NOT_SAMPLED) ||
      !loss.worst || busy > 0.75 * threads ||
      !ks_stands_out(profile, ks_per_rank(profile, loss.most)))
    return (ks_finding){0};
  ks_finding found = ks_finding_of_seconds(profile, ks_per_rank(profile, loss.most));
  bool is_serial = ks_backend_of(ks_device_id(loss.worst)) == KS_SERIAL;
  found.node = ks_index_of(profile, loss.worst);
  found.gain = found.seconds;
  found.is_upper_bound = true;
  found.title = "Threads idle in a kernel";
  found.evidence = ks_format("On average %.1f of %.0f threads work in %s.", busy, threads,
                             ks_quoted(names, loss.worst));
  found.cure = is_serial
                   ? "It runs in Kokkos::Serial; give it the default execution space."
                   : "Its iterations are uneven or too few. Use Kokkos::Schedule<Kokkos::Dynamic> "
                     "with a chunk size, or make more of its loops parallel.";
  return found;
}
