#include "analysis/tally.h"

#include "analysis/cost.h"
#include "base/intern.h"
#include "base/spelling.h"

#include <math.h>
#include <string.h>

// A profile that does not say what was remade is left with what its peak did not hold.
static double repeated_allocations(const ks_profile *profile, const ks_space *space,
                                   double least_calls) {
  double count = space->remade.count ? 0 : space->allocations;
  KS_EACH (holder, space->remade)
    if (holder->count >= least_calls) count += holder->count;
  KS_EACH (holder, space->at_peak)
    if (!space->remade.count) count -= holder->count * profile->ranks.count;
  return count >= least_calls ? count : 0;
}

static ks_tally of_run(const ks_profile *profile, double least_calls) {
  ks_tally tally = {.calls = profile->ranks.count, .cost = profile->run.elapsed_sum};
  KS_EACH (space, profile->spaces) {
    tally.peak += space->peak;
    tally.allocations +=
        least_calls > 0 ? repeated_allocations(profile, space, least_calls) : space->allocations;
  }
  return tally;
}

ks_tally ks_tally_of(const ks_profile *profile, const bool *is_chosen, double least_calls) {
  ks_tally tally = is_chosen ? (ks_tally){0} : of_run(profile, least_calls);
  bool *is_inside = ks_zeroed(profile->nodes.count, sizeof *is_inside);
  KS_EACH (node, profile->nodes) {
    size_t index = (size_t)(node - profile->nodes.at);
    bool is_beneath = !is_chosen || (node->parent != KS_NO_NODE && is_inside[node->parent]);
    is_inside[index] = is_beneath || is_chosen[index];
    if (!is_inside[index] || node->is.calls < least_calls) continue;
    if (is_chosen && is_chosen[index]) tally.calls += node->is.calls;
    if (!is_beneath) {
      tally.cost += ks_cost(node);
      tally.allocations += node->is.allocations;
      tally.peak = fmax(tally.peak, node->is.peak_bytes);
    }
    if (ks_is_kernel(node->kind)) tally.kernels += node->is.calls;
    if (node->kind == KS_FENCE) tally.fences += node->is.calls;
    if (node->kind == KS_COPY) tally.copies += node->is.calls;
    if (node->kind == KS_COPY) tally.bytes += node->is.bytes;
  }
  free(is_inside);
  return tally;
}

// After a mismatch, only the latest * takes more.
static bool matches(const char *pattern, const char *text) {
  const char *star = NULL, *resume = NULL;
  while (*text) {
    if (*pattern == '*') {
      star = pattern++;
      resume = text;
    } else if (*pattern == *text) {
      pattern++;
      text++;
    } else if (star) {
      pattern = star + 1;
      text = ++resume;
    } else {
      return false;
    }
  }
  return !pattern[strspn(pattern, "*")];
}

static bool is_called(ks_names *names, const ks_node *node, const char *label) {
  return matches(label, node->name) || matches(label, ks_name_of(names, node));
}

static ks_strings steps_of(const char *path) {
  ks_strings steps = {0};
  for (const char *end; (end = strstr(path, " > ")); path = end + strlen(" > "))
    KS_APPEND(steps, ks_intern_bytes(path, end - path));
  KS_APPEND(steps, path);
  return steps;
}

static bool ends_path(ks_names *names, uint32_t index, const ks_strings *steps) {
  const ks_node *nodes = names->profile->nodes.at;
  for (size_t step = steps->count; step-- > 0; index = nodes[index].parent)
    if (index == KS_NO_NODE || !is_called(names, &nodes[index], steps->at[step])) return false;
  return true;
}

static void explain_miss(ks_names *names, const char *path, const ks_strings *steps,
                         ks_error *error) {
  ks_strings known = {0};
  KS_EACH (node, names->profile->nodes) KS_APPEND(known, ks_name_of(names, node));
  ks_error_set(error, "no node has the path '%s'", path);
  KS_EACH (step, *steps) {
    bool is_known = false;
    KS_EACH (node, names->profile->nodes) is_known = is_known || is_called(names, node, *step);
    if (!is_known) ks_error_set(error, "%s", ks_unknown_name("label", *step, &known));
  }
  free(known.at);
}

// MPI calls are recorded by default, and must not change the verdict of a budget that was written
// for Kokkos alone. So a path means them only if it spells "MPI", or matches nothing else.
static void skip_mpi_unless_meant(const ks_profile *profile, const char *last_step, bool *flags) {
  bool means_others = !last_step[strspn(last_step, "*")];
  for (size_t i = 0; i < profile->nodes.count; i++)
    means_others |= flags[i] && profile->nodes.at[i].kind != KS_MPI;
  for (size_t i = 0; i < profile->nodes.count && means_others && !strstr(last_step, "MPI"); i++)
    flags[i] &= profile->nodes.at[i].kind != KS_MPI;
}

// A label may have " > " in it, as a template's name does.
bool *ks_nodes_at(ks_names *names, const char *path, ks_error *error) {
  const ks_profile *profile = names->profile;
  ks_strings steps = steps_of(path);
  bool *flags = ks_zeroed(profile->nodes.count, sizeof *flags), has_any = false;
  for (uint32_t index = 0; index < profile->nodes.count; index++)
    flags[index] =
        ends_path(names, index, &steps) || is_called(names, &profile->nodes.at[index], path);
  skip_mpi_unless_meant(profile, steps.at[steps.count - 1], flags);
  for (uint32_t index = 0; index < profile->nodes.count; index++) has_any |= flags[index];
  if (!has_any) {
    explain_miss(names, path, &steps, error);
    free(flags);
  }
  free(steps.at);
  return has_any ? flags : NULL;
}
