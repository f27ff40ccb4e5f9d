// Programs that were built for debugging and not for speed.
#include "analysis/findings/facts.h"

#include "analysis/cost.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

typedef struct {
  const ks_profile *profile;
  const char **files; // for each node that is unoptimized
  ks_loss unoptimized;
  double on_host;
  int kernels, unoptimized_kernels;
} kernel_census;

static void count_kernel(const ks_node *kernel, void *context) {
  kernel_census *all = context;
  bool is_unoptimized = all->files[ks_index_of(all->profile, kernel)];
  // Kokkos's own kernels may come from its library, and so say nothing of the program.
  all->kernels +=
      is_unoptimized || (ks_is_kernel(kernel->kind) && !ks_starts_with(kernel->name, "Kokkos::"));
  if (!is_unoptimized) return;
  all->unoptimized_kernels++;
  ks_loss_add(&all->unoptimized, kernel, ks_cost(kernel));
  if (ks_ran_on_host(kernel)) all->on_host += kernel->is.time;
}

// Of the mean rank, outside Kokkos and MPI, and no more than it spent on a CPU.
static double host_code_seconds(const ks_profile *profile) {
  double outside = 0, ran = 0;
  KS_EACH_ROW (rank, profile, ranks)
    outside += fmax(rank->elapsed - rank->kernels - rank->copies - rank->fences - rank->mpi, 0);
  KS_EACH_ROW (rank, profile, placement) ran = fmax(ran, rank->ran);
  return fmin(ks_per_rank(profile, outside), ran);
}

// nvcc optimizes device code even at -O0, so kernels on a GPU are not counted as lost. Where most
// kernels are unoptimized, the code round them is taken to be so too.
ks_finding ks_find_unoptimized(ks_names *names) {
  const ks_profile *profile = names->profile;
  if (!KS_ROW_COUNT(profile, unoptimized) || ks_is_too_short_to_matter(profile))
    return (ks_finding){0};
  kernel_census all = {profile, .files = ks_zeroed(profile->nodes.count, sizeof *all.files)};
  KS_EACH_ROW (row, profile, unoptimized)
    if (row->node != KS_NO_NODE) all.files[row->node] = row->file;
  ks_each_outer_kernel(profile, count_kernel, &all);
  const ks_node *worst = all.unoptimized.worst;
  const char *file = worst ? ks_printable(all.files[ks_index_of(profile, worst)]) : "";
  free(all.files);
  double kernel_cost = ks_kernel_cost(profile);
  if (!worst || all.unoptimized.seconds < kernel_cost / 2) return (ks_finding){0};
  bool is_whole = 2 * all.unoptimized_kernels > all.kernels;
  ks_finding found = ks_fact_costing(profile, ks_per_rank(profile, all.on_host) +
                                                  (is_whole ? host_code_seconds(profile) : 0));
  if (found.share < KS_NOTABLE_SHARE) return (ks_finding){0};
  found.title = "Built without optimization";
  found.node = ks_index_of(profile, worst);
  found.explains =
      is_whole ? "host-code,time-outside,idle-threads,idle-gpu,gpu-waits-for-host,short-kernels"
               : NULL;
  found.evidence = ks_format("%d of %s, with %s of their time, %s launched from code compiled as "
                             "with -O0. The costliest is "
                             "%s%s.",
                             all.unoptimized_kernels, ks_counted(all.kernels, "kernel"),
                             ks_percent(all.unoptimized.seconds, kernel_cost).text,
                             all.unoptimized_kernels == 1 ? "is" : "are", ks_quoted(names, worst),
                             *file ? ks_format(", from %s", ks_path_name(file)) : "");
  found.cure = "Compile with -O2 or -O3; in CMake, -DCMAKE_BUILD_TYPE=RelWithDebInfo. Then profile "
               "again, since all other figures will change.";
  return found;
}

static bool says_yes(const char *value) { return value && strcmp(value, "yes") == 0; }

// Bounds are checked at every access to a View. Kokkos_ENABLE_DEBUG alone adds assertions and a
// list of allocations, which no fact gives a cost for.
ks_finding ks_find_debug_checks(ks_names *names) {
  const ks_profile *profile = names->profile;
  bool checks_bounds = says_yes(ks_profile_metadata(profile, "KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK")),
       is_debug = says_yes(ks_profile_origin(profile, "kokkos_debug"));
  if (!(checks_bounds || is_debug) || ks_is_too_short_to_matter(profile)) return (ks_finding){0};
  ks_finding found = ks_fact_costing(profile, ks_per_rank(profile, ks_kernel_cost(profile)));
  if (found.share < KS_NOTABLE_SHARE && profile->run.timing != KS_TIMING_LAUNCH)
    return (ks_finding){0};
  if (!checks_bounds) found = ks_fact_costing(profile, 0);
  found.title = checks_bounds ? "Kokkos checks bounds" : "Kokkos is a debug build";
  found.evidence =
      checks_bounds ? "Every access to a View tests its indices, which also hinders vectorization."
                    : "It tests assertions, and keeps a list of all allocations.";
  found.cure = ks_format("For timing, rebuild Kokkos and the program with%s%s.",
                         checks_bounds ? " -DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=OFF" : "",
                         is_debug ? " -DKokkos_ENABLE_DEBUG=OFF" : "");
  return found;
}
