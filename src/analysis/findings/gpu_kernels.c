// Kernels that are slow on a GPU for a reason that their shape or their counters show.
#include "analysis/findings/finders.h"

#include "analysis/gpu_labels.h"
#include "base/intern.h"
#include "base/units.h"

enum { NOTABLE_SPILLS = 64 }; // bytes a thread
// A shorter kernel's time is mostly that of starting it.
#define LONG_KERNEL 20e-6
#define OVERLAPPING 1.2

// The costliest label with the fault. Its node is NULL if there is none.
static ks_gpu_label worst_with(const ks_profile *profile, bool (*has_fault)(const ks_gpu_label *)) {
  ks_gpu_labels labels = ks_gpu_labels_of(profile);
  ks_gpu_label worst = {0};
  KS_EACH (label, labels)
    if (!worst.node && label->shape.seconds >= LONG_KERNEL * label->shape.calls && has_fault(label))
      worst = *label;
  free(labels.at);
  return worst;
}

static ks_finding about(const ks_profile *profile, const ks_gpu_label *label) {
  return ks_finding_about(profile,
                          &(ks_loss){.seconds = label->shape.seconds, .worst = label->node});
}

// Small grids on several streams fill the GPU together.
static bool has_overlapping_work(const ks_profile *profile) {
  double work = 0;
  KS_EACH_ROW (row, profile, gpu_kernels) work += row->seconds;
  return work > OVERLAPPING * profile->run.device_busy;
}

static bool has_small_grid(const ks_gpu_label *label) {
  return label->spread > 0 && label->spread < 0.5;
}

ks_finding ks_find_small_grid(ks_names *names) {
  ks_gpu_label label = worst_with(names->profile, has_small_grid);
  if (!label.node || has_overlapping_work(names->profile)) return (ks_finding){0};
  ks_finding found = about(names->profile, &label);
  found.gain = found.seconds * (1 - KS_MIN(label.waves, label.spread));
  found.is_upper_bound = true;
  found.title = "A kernel's grid is too small for the GPU";
  found.evidence =
      ks_format("%s runs %.0f blocks of %d threads on %d multiprocessors, so %s of "
                "them have nothing to do.",
                ks_quoted(names, label.node), label.grid, (int)label.shape.block,
                (int)label.shape.multiprocessors, ks_percent(1 - label.spread, 1).text);
  found.cure = "Make its inner loop parallel too, with an MDRangePolicy or a TeamPolicy, or give "
               "this GPU a larger part of the problem.";
  return found;
}

static bool spills_much(const ks_gpu_label *label) {
  return ks_spills(label) && label->shape.local >= NOTABLE_SPILLS;
}

ks_finding ks_find_spills(ks_names *names) {
  ks_gpu_label label = worst_with(names->profile, spills_much);
  if (!label.node) return (ks_finding){0};
  ks_finding found = about(names->profile, &label);
  found.title = "A kernel spills registers";
  found.evidence =
      ks_format("%s is held to %d registers, and each thread keeps %s in local memory.",
                ks_quoted(names, label.node), (int)label.shape.registers,
                ks_bytes((double)label.shape.local).text);
  found.cure = "Loosen its Kokkos::LaunchBounds or -maxrregcount if it has any. Otherwise split "
               "it, or keep fewer values alive at once; nvcc -Xptxas -v counts the spills.";
  return found;
}

static bool is_uncoalesced(const ks_gpu_label *label) { return label->verdict == KS_UNCOALESCED; }

ks_finding ks_find_uncoalesced(ks_names *names) {
  const double coalesced_sectors = 8;
  ks_gpu_label label = worst_with(names->profile, is_uncoalesced);
  if (!label.node) return (ks_finding){0};
  ks_finding found = about(names->profile, &label);
  found.gain = found.seconds * (1 - coalesced_sectors / label.sectors_per_request);
  found.is_upper_bound = true;
  found.title = "Neighbouring threads do not use neighbouring memory";
  found.evidence = ks_format("In %s a warp's access touches %.0f sectors, where adjacent doubles "
                             "need %.0f. It gets %s of the DRAM bandwidth.",
                             ks_quoted(names, label.node), label.sectors_per_request,
                             coalesced_sectors, ks_percent(label.bandwidth_share, 1).text);
  found.cure =
      "Let the parallel index be the contiguous one: the first of a LayoutLeft View, which "
      "is the GPU's default. Split an array of structs, and sort indirect indices.";
  return found;
}
