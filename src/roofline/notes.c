// What a reader must know to judge a roofline.
#include "base/intern.h"
#include "roofline/show.h"

#include <math.h>

enum { NOTABLE_PERCENT_LOST = 10 };

const char *ks_roofline_machine(const ks_ceilings *ceilings) {
  if (!ceilings->vectors) return ks_format("%s, nominal and without tensor cores", ceilings->model);
  return ks_format("%s, %zu thread%s, %s", ceilings->model, ceilings->threads,
                   ks_plural((double)ceilings->threads), ceilings->vectors);
}

static void add_job_notes(ks_strings *notes, const ks_roofline *roofline) {
  const ks_profile *profile = roofline->profile;
  const ks_run *run = &profile->run;
  const char *hint = roofline->are_nodes_guessed ? " (a guess; --nodes sets it)" : "";
  if (roofline->gpus > 1)
    KS_APPEND(*notes, ks_format("Rates are for one of %.0f GPUs, in the time of the slowest.",
                                roofline->gpus));
  if (roofline->gpus == 0 && (profile->ranks.count > 1 || roofline->nodes > 1))
    KS_APPEND(*notes, ks_format("Rates are for one node: the work of %d rank%s in the time of the "
                                "slowest, on %.0f node%s%s.",
                                profile->ranks.count, ks_plural(profile->ranks.count),
                                roofline->nodes, ks_plural(roofline->nodes), hint));
  double used = ceil(profile->ranks.count * fmax(run->workers, 1) / roofline->nodes);
  bool knows_threads = !(run->backends & (1u << KS_THREADS | 1u << KS_HPX));
  if (roofline->gpus == 0 && knows_threads && used != (double)roofline->ceilings.threads)
    KS_APPEND(*notes,
              ks_format("The kernels had %.0f thread%s on a node, but the roofs are for %zu.", used,
                        ks_plural(used), roofline->ceilings.threads));
  if (ks_profile_is_partial(profile))
    KS_APPEND(*notes, ks_format("Only %d of the job's %d ranks are in the profile.",
                                profile->ranks.count, run->world_size));
  if (!run->complete) KS_APPEND(*notes, "The run ended early; an open call counts as a whole one.");
}

static void add_count(ks_strings *notes, size_t count, const char *what) {
  if (count) KS_APPEND(*notes, ks_format("%zu label%s %s", count, ks_plural((double)count), what));
}

static void add_kernel_notes(ks_strings *notes, const ks_roofline *roofline) {
  size_t elsewhere = 0, counted_on_gpu = 0, untimed = 0, off_axes = 0, too_fast = 0;
  KS_EACH (kernel, roofline->kernels) {
    elsewhere += kernel->is_on_gpu != (roofline->gpus > 0);
    counted_on_gpu += kernel->is_on_gpu && !kernel->is_declared;
    untimed += kernel->seconds == 0;
    off_axes += kernel->roof && !ks_roofline_draws(kernel);
    too_fast += kernel->share > KS_ROOF_TOLERANCE;
  }
  add_count(notes, elsewhere,
            roofline->gpus > 0 ? "ran on the host: not drawn, since these roofs are the GPU's."
                               : "ran on a GPU: not drawn, since these roofs are the CPU's.");
  add_count(notes, counted_on_gpu,
            "had flops from the FP64 pipe's use, as if all were multiply-adds, and no FP32.");
  add_count(notes, untimed, "had no time, or only that of the launch: no rate.");
  add_count(notes, off_axes, "had zero flops or bytes: not drawn.");
  add_count(notes, too_fast, "beat the roof: check the figures, and that the roofs fit the run.");
  add_count(notes, roofline->without_figures, "had no flops and bytes; --work declares them.");
  add_count(notes, roofline->hidden, "took less time than those shown; --rows 0 shows all.");
}

ks_strings ks_roofline_notes(const ks_roofline *roofline) {
  ks_strings notes = {0};
  if (roofline->ceilings.percent_lost >= NOTABLE_PERCENT_LOST)
    KS_APPEND(notes, ks_format("Other work took up to %.0f%% of the CPUs while the roofs were "
                               "measured; repeat with kscope roofline --remeasure.",
                               roofline->ceilings.percent_lost));
  if (!roofline->profile) return notes;
  add_job_notes(&notes, roofline);
  add_kernel_notes(&notes, roofline);
  return notes;
}
