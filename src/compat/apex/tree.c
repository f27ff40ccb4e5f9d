#include "compat/apex/tree.h"

#include "analysis/invert.h"
#include "analysis/names.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "compat/without_mpi.h"
#include "profile/merge.h"
#include "profile/metrics.h"

#include <math.h>

const char *ks_apex_name(ks_kind kind, const char *name, uint32_t device) {
  const char *place = ks_format("[Type:%s, Device: %u]", ks_backend_name(ks_backend_of(device)),
                                device >> KS_DEVICE_SHIFT & 0x7f);
  if (ks_is_kernel(kind))
    return ks_format("Kokkos::%s%s %s %s", kind == KS_SINGLE ? "" : "parallel_", ks_kind_name(kind),
                     place, name);
  if (kind == KS_FENCE) return ks_format("Kokkos::fence %s %s", place, name);
  if (kind == KS_REGION) return ks_format("Kokkos region, %s", name);
  if (kind == KS_COPY) return ks_format("Kokkos deep copy: %s", name);
  if (ks_kind_is(kind, KS_IS_ON_GPU)) return ks_format("GPU: %s", name);
  // A section's name is the user's alone, and must not pass for the GPU's or the root's.
  return ks_starts_with(name, "GPU: ") || strcmp(name, "APEX MAIN") == 0
             ? ks_format("Kokkos section, %s", name)
             : ks_intern(name);
}

const char *ks_apex_counter_name(const char *name, const char *unit, double *factor) {
  bool is_from_proc = ks_starts_with(name, "status:") || ks_starts_with(name, "meminfo:");
  *factor = is_from_proc && strcmp(unit, "B") == 0 ? 1.0 / 1024 : 1;
  if (*factor != 1) return ks_format("%s kB", name);
  if (!*unit || (strcmp(unit, "B") == 0 && strstr(name, "Bytes"))) return name;
  return strcmp(unit, "%") == 0 ? ks_format("%s %%", name) : ks_format("%s (%s)", name, unit);
}

static ks_counter as_apex_counter(ks_counter counter) {
  double factor;
  const char *name = ks_printable(ks_apex_counter_name(counter.name, counter.unit, &factor));
  const ks_sample *is = &counter.sample;
  return (ks_counter){
      name,
      "",
      {is->count, is->sum * factor, is->min * factor, is->max * factor, is->stddev * factor}};
}

uint32_t ks_apex_node(ks_profile *tree, uint32_t parent, const char *name) {
  return ks_profile_node(tree, parent, ks_intern("timer"), name);
}

const char *ks_apex_label_of(ks_names *names, const ks_node *node) {
  const ks_route *route = &node->route;
  return route->to_space
             ? ks_printable(ks_format("%s %s -> %s %s", route->from_space, route->from_label,
                                      route->to_space, route->to_label))
             : ks_name_of(names, node);
}

static ks_figures host_figures(const ks_figures *is) {
  return (ks_figures){.calls = is->calls,
                      .time = is->time,
                      .self = is->self,
                      .min = is->min,
                      .max = is->max,
                      .stddev = is->stddev,
                      .threads = fmax(is->threads, 1),
                      .rank_time = is->rank_time};
}

// Neither the shortest GPU operation nor their deviation is recorded, so those stay zero.
static ks_figures device_figures(const ks_figures *is) {
  return (ks_figures){.calls = is->calls,
                      .time = is->device_self,
                      .self = is->device_self,
                      .max = is->device_max,
                      .threads = fmax(is->threads, 1),
                      .rank_time = is->rank_device_time};
}

static uint32_t add(ks_profile *tree, uint32_t parent, const char *name, ks_figures figures) {
  uint32_t index = ks_apex_node(tree, parent, name);
  ks_figures_add(&tree->nodes.at[index].is, &figures);
  return index;
}

static void add_root(ks_profile *tree, const ks_profile *profile) {
  double ranks = profile->ranks.count, time = profile->run.elapsed_sum, inside = 0;
  KS_EACH (node, profile->nodes)
    if (node->parent == KS_NO_NODE && !ks_kind_is(node->kind, KS_OVERLAPS)) inside += node->is.time;
  add(tree, KS_NO_NODE, ks_intern("APEX MAIN"),
      (ks_figures){.calls = ranks,
                   .time = time,
                   .self = fmax(time - inside, 0),
                   .min = time / ranks,
                   .max = profile->run.elapsed,
                   .threads = ranks,
                   .rank_time = ks_spread_of(profile->run.elapsed, 0)});
}

static ks_profile tree_of(const ks_profile *profile, bool full_names) {
  ks_profile tree = ks_profile_like(profile);
  ks_names names = ks_names_of(profile, full_names);
  uint32_t *moved = ks_zeroed(profile->nodes.count, sizeof *moved);
  add_root(&tree, profile);
  KS_EACH (node, profile->nodes) {
    if (ks_kind_is(node->kind, KS_IS_INSTANT)) continue;
    uint32_t parent = node->parent == KS_NO_NODE ? 0 : moved[node->parent];
    bool is_work = ks_kind_is(node->kind, KS_IS_ON_GPU);
    const char *name = ks_apex_name(node->kind, ks_apex_label_of(&names, node), ks_device_id(node));
    uint32_t index = moved[node - profile->nodes.at] =
        add(&tree, parent, name, is_work ? device_figures(&node->is) : host_figures(&node->is));
    if (!is_work && node->is.device_self > 0)
      add(&tree, index, ks_format("GPU: %s", name), device_figures(&node->is));
  }
  KS_EACH (value, profile->values)
    ks_profile_add_value(
        &tree, (ks_metric_value){value->metric, value->node == KS_NO_NODE ? 0 : moved[value->node],
                                 value->value});
  KS_EACH (counter, profile->counters) KS_APPEND(tree.counters, as_apex_counter(*counter));
  ks_profile_derive(&tree);
  free(moved);
  ks_names_free(&names);
  return tree;
}

ks_profile ks_apex_tree(const ks_profile *profile, bool full_names) {
  ks_profile shown = ks_without_mpi(profile), tree = tree_of(&shown, full_names);
  ks_profile_free(&shown);
  return tree;
}
