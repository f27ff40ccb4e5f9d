// Time in which the cores or the GPU do no useful work.
#include "analysis/findings/finders.h"

#include "analysis/account.h"
#include "analysis/cost.h"
#include "base/intern.h"
#include "base/units.h"

#include <math.h>

enum { MANY_LAUNCHES = 1000, MANY_FENCES = 100 };
#define SHORT_ON_GPU 5e-6
#define SHORT_WITH_FENCES 15e-6
#define SHORT_ON_THREADS 5e-6
#define UNEVEN 0.2

static double gpu_idle_time(const ks_run *run) {
  return run->elapsed_sum *
         ks_ratio(fmax(run->device_span - run->device_busy, 0), run->device_span);
}

// On the Serial back end a launch is a plain call, so no kernel is too short.
static bool is_short(const ks_node *node, const ks_run *run) {
  double mean = ks_mean_cost(node);
  if (ks_costs_device_time(node))
    return mean < SHORT_ON_GPU ||
           (mean < SHORT_WITH_FENCES && node->is.device_time < node->is.time / 2);
  if (run->timing == KS_TIMING_FENCE) return mean < SHORT_WITH_FENCES;
  return run->timing == KS_TIMING_HOST && run->workers > 1 && mean < SHORT_ON_THREADS;
}

static ks_loss short_kernels(const ks_profile *profile, bool on_gpu) {
  ks_loss short_ones = {0};
  KS_EACH (node, profile->nodes)
    if (ks_is_kernel(node->kind) && is_short(node, &profile->run))
      ks_loss_add(&short_ones, node, on_gpu ? node->is.device_time : node->is.time);
  return short_ones;
}

double ks_gpu_time_of_short_kernels(const ks_profile *profile) {
  return short_kernels(profile, true).seconds;
}

// Kokkos's dispatch starts before it tells a tool, and so passes for host code on the launch's
// line.
static double dispatch_of(const ks_profile *profile, const ks_node *kernel) {
  ks_source_line site = ks_call_site_of(profile, ks_index_of(profile, kernel));
  ks_part *parts = ks_profile_parts(profile);
  double seconds = 0;
  KS_EACH_ROW (sample, profile, samples)
    if (ks_is_host_sample(sample, parts) && ks_sample_is(sample, KS_RUNNING) &&
        ks_is_same_line(ks_line_of_stack(profile, sample->stack), site))
      seconds += sample->seconds;
  free(parts);
  return fmin(seconds, kernel->is.time);
}

ks_finding ks_find_short_kernels(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_loss short_ones = short_kernels(profile, false);
  if (short_ones.worst) short_ones.seconds += dispatch_of(profile, short_ones.worst);
  // While the GPU has earlier work to do, a launch costs nothing.
  if (profile->run.device_span > 0)
    short_ones.seconds = fmin(short_ones.seconds, gpu_idle_time(&profile->run));
  ks_finding found = ks_finding_about(profile, &short_ones);
  if (ks_per_rank(profile, short_ones.calls) < MANY_LAUNCHES) return found;
  found.title = "Launch-bound kernels";
  found.evidence = ks_format("%s launches do too little to pay for starting them. Most of the time "
                             "goes to %s, at %s a call.",
                             ks_count(short_ones.calls).text, ks_quoted(names, short_ones.worst),
                             ks_seconds(ks_mean_cost(short_ones.worst)).text);
  found.cure = "Fuse neighbouring kernels, give each more work, or launch them as a "
               "Kokkos::Experimental::Graph.";
  return found;
}

// The time of the host that is in no kernel, copy or fence, and the node that has most of it.
static ks_loss host_code_of(ks_names *names, const char **where) {
  const ks_profile *profile = names->profile;
  ks_loss code = {0};
  double unnamed = profile->run.elapsed_sum;
  bool *is_work = ks_zeroed(profile->nodes.count, sizeof *is_work);
  KS_EACH (node, profile->nodes) {
    bool is_top = node->parent == KS_NO_NODE;
    if (is_top && !ks_kind_is(node->kind, KS_OVERLAPS)) unnamed -= node->is.time;
    is_work[node - profile->nodes.at] =
        node->kind != KS_REGION || (!is_top && is_work[node->parent]);
    if (!is_work[node - profile->nodes.at]) ks_loss_add(&code, node, node->is.self);
  }
  free(is_work);
  code.seconds += fmax(unnamed, 0);
  if (unnamed > code.most) code.worst = NULL;
  *where = ks_format("%s %s", ks_seconds(ks_per_rank(profile, fmax(unnamed, code.most))).text,
                     code.worst ? ks_format("in the region %s", ks_quoted(names, code.worst))
                                : "outside all regions");
  return code;
}

// For a profile that does not have the causes.
ks_finding ks_find_idle_gpu(ks_names *names) {
  const ks_run *run = &names->profile->run;
  if (run->device_span == 0 || run->device_unresolved > 0 || KS_ROW_COUNT(names->profile, gpu_idle))
    return (ks_finding){0};
  const char *where;
  ks_loss idle = host_code_of(names, &where);
  idle.seconds = gpu_idle_time(run);
  ks_finding found = ks_finding_about(names->profile, &idle);
  if (found.share < 0.5) return found;
  found.title = "The GPU is mostly idle";
  found.evidence = ks_format("It works for %s of the run. The host's own code takes %s.",
                             ks_percent(run->device_busy, run->device_span).text, where);
  found.cure =
      "Move host work into kernels, overlap it with them, or give the GPU a larger problem.";
  return found;
}

// With a filter or the sampler, the missing kernels would pass for host code.
ks_finding ks_find_time_outside(ks_names *names) {
  const ks_profile *profile = names->profile;
  if (profile->run.device_span > 0 || profile->run.timing == KS_TIMING_LAUNCH ||
      ks_profile_skips_kernels(profile) || ks_was_sampled(profile))
    return (ks_finding){0};
  const char *where;
  ks_loss code = host_code_of(names, &where);
  ks_finding found = ks_finding_about(profile, &code);
  if (found.share < 0.5 || ks_kernel_cost(profile) == 0) return found;
  found.title = "Most time is outside kernels";
  found.evidence =
      ks_format("Kernels take %s of the run. The largest part of the rest is %s.",
                ks_percent(ks_kernel_cost(profile), profile->run.elapsed_sum).text, where);
  found.cure =
      "Run it under kscope run with its default tools, which name the functions and lines.";
  return found;
}

typedef struct {
  const ks_profile *profile;
  ks_map places;
  KS_ARRAY(ks_loss) by_rank;
} laggards;

static void note_lag(const ks_node *node, void *context) {
  laggards *all = context;
  if (ks_imbalance(node, all->profile) < UNEVEN) return;
  size_t *place =
      ks_map_at(&all->places, (ks_key){.number = (uint64_t)ks_cost_spread(node)->max_rank});
  KS_APPEND_ONCE(all->by_rank, place, (ks_loss){0});
  ks_loss_add(&all->by_rank.at[*place - 1], node,
              ks_worst_cost(node) * all->profile->ranks.count - ks_cost(node));
}

// Regions are left out, since in them the quick ranks wait for the slow.
ks_finding ks_find_imbalance(ks_names *names) {
  laggards all = {.profile = names->profile};
  ks_each_outer_kernel(all.profile, note_lag, &all);
  ks_loss slowest = {0};
  KS_EACH (rank, all.by_rank)
    if (rank->seconds > slowest.seconds) slowest = *rank;
  free(all.by_rank.at);
  ks_map_free(&all.places);
  ks_finding found = ks_finding_about(all.profile, &slowest);
  if (!slowest.worst) return found;
  found.title = "The ranks are out of balance";
  found.evidence = ks_format(
      "Rank %d spends %s in %s, and the mean rank %s.", ks_cost_spread(slowest.worst)->max_rank,
      ks_seconds(ks_worst_cost(slowest.worst)).text, ks_quoted(names, slowest.worst),
      ks_seconds(ks_per_rank(all.profile, ks_cost(slowest.worst))).text);
  found.cure = "Repartition by the cost of that kernel; if the work is even, check that rank's "
               "binding and node.";
  return found;
}

// Waiting for a busy GPU loses nothing: only the gap that follows each fence does.
ks_finding ks_find_fence_waits(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_loss fences = {0};
  KS_EACH (node, profile->nodes)
    if (node->kind == KS_FENCE &&
        (node->parent == KS_NO_NODE || profile->nodes.at[node->parent].kind != KS_COPY))
      ks_loss_add(&fences, node, node->is.time);
  double waited = fences.seconds;
  if (profile->run.device_span > 0)
    fences.seconds =
        fmin(fmin(waited, gpu_idle_time(&profile->run)), fences.calls * SHORT_WITH_FENCES);
  ks_finding found = ks_finding_about(profile, &fences);
  if (ks_per_rank(profile, fences.calls) < MANY_FENCES || profile->run.timing == KS_TIMING_LAUNCH)
    return found;
  found.title = "The host waits in fences";
  found.evidence =
      ks_format("%s fences wait for %s, most of it in %s.", ks_count(fences.calls).text,
                ks_seconds(ks_per_rank(profile, waited)).text, ks_quoted(names, fences.worst));
  found.cure = "Drop fences between kernels on one instance, reduce into a View and not a scalar, "
               "and fence only the instance that matters.";
  return found;
}
