#include "roofline/kernels.h"

#include "analysis/cost.h"
#include "analysis/invert.h"
#include "analysis/names.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "roofline/gpu.h"

#include <math.h>

enum { CACHE_LINE = 64, LONGEST_QUOTE = 200 };

typedef struct {
  ks_profile flat;
  ks_names names;
  ks_gpu_labels on_gpu;
  const ks_declaration **declarations; // for each flat node
} labels;

static bool is_gpu_backend(ks_backend backend) {
  return backend == KS_CUDA || backend == KS_HIP || backend == KS_OPENMP_TARGET ||
         backend == KS_SYCL || backend == KS_OPENACC;
}

// Under fence or launch timing a GPU's work has no device time. A kernel still has its device id;
// a region has nothing, so it is suspect if anything ran on a GPU.
static bool is_on_gpu(const ks_node *node, const ks_run *run) {
  if (node->is.device_time > 0) return true;
  if (ks_is_any_kernel(node->kind)) return is_gpu_backend(ks_backend_of(ks_device_id(node)));
  for (ks_backend backend = 0; backend < KS_BACKEND_COUNT; backend++)
    if (run->backends >> backend & 1 && is_gpu_backend(backend))
      return run->timing != KS_TIMING_DEVICE;
  return false;
}

static bool attach(labels *all, const ks_declaration *declared, bool to_kernels) {
  bool found = false;
  KS_EACH (node, all->flat.nodes) {
    if (ks_is_any_kernel(node->kind) != to_kernels || ks_kind_is(node->kind, KS_IS_INSTANT))
      continue;
    if (node->name != declared->label &&
        ks_intern(ks_name_of(&all->names, node)) != declared->label)
      continue;
    all->declarations[node - all->flat.nodes.at] = declared;
    found = true;
  }
  return found;
}

static void blame(labels *all, const ks_work *work, const ks_declaration *declared,
                  ks_error *error) {
  ks_strings known = {0};
  KS_EACH (node, all->flat.nodes) KS_APPEND(known, ks_name_of(&all->names, node));
  const char *label = ks_text_elided(ks_printable(declared->label), LONGEST_QUOTE);
  ks_error_set(error, "%s, line %zu: %s", ks_path_shown(work->path), declared->line,
               ks_unknown_name("label", label, &known));
  free(known.at);
}

// A region often has the name of the kernel inside it, and then the kernel is meant.
static bool attach_all(labels *all, const ks_work *work, ks_error *error) {
  bool all_match = true;
  KS_EACH (declared, work->declared) {
    if (attach(all, declared, true) || attach(all, declared, false)) continue;
    if (all_match) blame(all, work, declared, error);
    all_match = false;
  }
  return all_match;
}

static bool take_counters(ks_roofline_kernel *kernel, const ks_profile *flat, uint32_t node) {
  const double *doubles = ks_profile_value(flat, ks_intern("PAPI_DP_OPS"), node),
               *singles = ks_profile_value(flat, ks_intern("PAPI_SP_OPS"), node),
               *misses = ks_profile_value(flat, ks_intern("PAPI_L3_TCM"), node);
  if (!misses) misses = ks_profile_value(flat, ks_intern("cache-misses"), node);
  if (!misses || (!doubles && !singles)) return false;
  kernel->single_flops = singles ? fmax(*singles, 0) : 0;
  kernel->flops = kernel->single_flops + (doubles ? fmax(*doubles, 0) : 0);
  kernel->bytes = CACHE_LINE * fmax(*misses, 0);
  return isfinite(kernel->flops + kernel->bytes) && kernel->flops + kernel->bytes > 0;
}

// Ranks work side by side, so all their work takes as long as the slowest of them.
static double seconds_of(const ks_node *node, const ks_run *run, bool on_gpu) {
  if (on_gpu && run->timing == KS_TIMING_LAUNCH && !ks_costs_device_time(node)) return 0;
  double slowest = ks_worst_cost(node);
  return slowest > 0 ? fmin(slowest, ks_cost(node)) : ks_cost(node);
}

static void add_label(ks_roofline *roofline, labels *all, uint32_t index) {
  const ks_node *node = &all->flat.nodes.at[index];
  const ks_declaration *declared = all->declarations[index];
  ks_roofline_kernel kernel = {.name = ks_name_of(&all->names, node),
                               .kind = node->kind,
                               .is_declared = declared != NULL,
                               .is_on_gpu = is_on_gpu(node, &all->flat.run)};
  kernel.seconds = seconds_of(node, &all->flat.run, kernel.is_on_gpu);
  if (declared) {
    kernel.flops = declared->flops * node->is.calls;
    kernel.bytes = declared->bytes * node->is.calls;
  }
  // The CPU's counters say nothing about the work on a GPU.
  bool is_counted = kernel.is_on_gpu &&
                    ks_roofline_take_gpu_counters(&kernel, node, &all->on_gpu, roofline->profile);
  if (declared || is_counted ||
      (ks_is_any_kernel(node->kind) && !kernel.is_on_gpu &&
       take_counters(&kernel, &all->flat, index)))
    KS_APPEND(roofline->kernels, kernel);
  else
    roofline->without_figures += ks_is_any_kernel(node->kind);
}

static int by_time(const void *a, const void *b) {
  return ks_descending(((const ks_roofline_kernel *)a)->seconds,
                       ((const ks_roofline_kernel *)b)->seconds);
}

bool ks_roofline_find_kernels(ks_roofline *roofline, const ks_work *work, const ks_style *style,
                              ks_error *error) {
  labels all = {.flat = ks_flattened(roofline->profile),
                .names = ks_names_of(roofline->profile, style->full_names),
                .on_gpu = ks_gpu_labels_of(roofline->profile)};
  all.declarations = ks_zeroed(all.flat.nodes.count, sizeof *all.declarations);
  bool all_match = attach_all(&all, work, error);
  for (uint32_t i = 0; i < all.flat.nodes.count; i++) add_label(roofline, &all, i);
  KS_SORT(roofline->kernels, by_time);
  if (style->rows && roofline->kernels.count > style->rows) {
    roofline->hidden = roofline->kernels.count - style->rows;
    roofline->kernels.count = style->rows;
  }
  free(all.on_gpu.at);
  free(all.declarations);
  ks_names_free(&all.names);
  ks_profile_free(&all.flat);
  return all_match;
}

// A kernel's share of a roof is the time that the roof alone would need, over the time taken.
// Declared figures do not tell which level the bytes come from or the precision, so a kernel that
// is clearly faster than a roof is held to the next one. Counted bytes are those of DRAM.
static void choose_roof(ks_roofline_kernel *kernel, const ks_ceilings *ceilings) {
  double too_slow = KS_ROOF_TOLERANCE * kernel->seconds;
  size_t level = ceilings->level_count - 1;
  while (kernel->is_declared && level > 0 &&
         kernel->bytes / ceilings->levels[level].rate > too_slow)
    level--;
  double singles = kernel->single_flops;
  if (kernel->is_declared && kernel->flops / ceilings->peaks[KS_FP64] > too_slow)
    singles = kernel->flops;
  double moving = kernel->bytes / ceilings->levels[level].rate;
  double computing =
      (kernel->flops - singles) / ceilings->peaks[KS_FP64] + singles / ceilings->peaks[KS_FP32];
  kernel->roof = moving >= computing
                     ? ks_level_name(ceilings, level)
                     : ks_peak_name(2 * singles > kernel->flops ? KS_FP32 : KS_FP64);
  kernel->share = fmax(moving, computing) / kernel->seconds;
}

// A profile does not list its hosts, so this is the fewest that have a CPU for each thread.
static double guessed_nodes(const ks_roofline *roofline) {
  const ks_run *run = &roofline->profile->run;
  double ranks = roofline->profile->ranks.count;
  double cpus = run->cores > 0 ? run->cores : (double)roofline->ceilings.threads;
  return fmax(fmin(ceil(ranks * fmax(run->workers, 1) / cpus), ranks), 1);
}

void ks_roofline_place_kernels(ks_roofline *roofline, double nodes) {
  roofline->are_nodes_guessed = nodes == 0;
  roofline->nodes = nodes > 0 ? nodes : guessed_nodes(roofline);
  if (roofline->gpus > 0) roofline->nodes = roofline->gpus;
  KS_EACH (kernel, roofline->kernels) {
    kernel->flops /= roofline->nodes;
    kernel->single_flops /= roofline->nodes;
    kernel->bytes /= roofline->nodes;
    if (kernel->is_on_gpu == (roofline->gpus > 0) && kernel->seconds > 0)
      choose_roof(kernel, &roofline->ceilings);
  }
}
