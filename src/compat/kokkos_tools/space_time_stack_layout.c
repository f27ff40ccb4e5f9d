// The text and JSON layouts of the Kokkos Tools profiler of this name, which scripts parse.
#include "compat/kokkos_tools/space_time_stack_layout.h"

#include "analysis/cost.h"
#include "analysis/holders.h"
#include "analysis/invert.h"
#include "analysis/names.h"
#include "analysis/outline.h"
#include "base/intern.h"
#include "base/json.h"
#include "base/printable.h"
#include "base/units.h"
#include "profile/merge.h"
#include "symbols/demangle.h"

#include <math.h>
#include <string.h>

enum { DEEPEST_INDENT = 128 };

// The five blocks that are always printed, and the space that each stands for.
static const struct {
  const char *title, *space;
} groups[] = {{"HOST", "Host"},
              {"CUDA", "Cuda"},
              {"HIP", "HIP"},
              {"SYCL", "SYCLDeviceUSM"},
              {"OpenMPTarget", "OpenMPTargetSpace"}};

static const char *title_of(const char *space) {
  for (size_t i = 0; i < KS_COUNT(groups); i++)
    if (strcmp(space, groups[i].space) == 0) return groups[i].title;
  return space;
}

static const char *name_in_layout(const ks_node *node) {
  const ks_route *route = &node->route;
  if (!route->to_space) return ks_is_kernel(node->kind) ? ks_demangled(node->name) : node->name;
  return ks_format("\"%s\"=\"%s\" (%s->%s)", route->to_label, route->from_label,
                   title_of(route->from_space), title_of(route->to_space));
}

// The layout knows regions, kernels and copies, and has one column of time.
static ks_profile reduced(const ks_profile *profile) {
  ks_profile tree = ks_profile_like(profile);
  tree.run.complete = profile->run.complete;
  uint32_t *new_index = ks_zeroed(profile->nodes.count, sizeof *new_index);
  KS_EACH (node, profile->nodes) {
    uint32_t *index = &new_index[node - profile->nodes.at];
    *index = node->parent == KS_NO_NODE ? KS_NO_NODE : new_index[node->parent];
    if (node->kind != KS_REGION && node->kind != KS_COPY && !ks_is_kernel(node->kind)) continue;
    *index = ks_profile_node(&tree, *index, node->kind_name, name_in_layout(node));
    ks_figures_add(&tree.nodes.at[*index].is, &(ks_figures){.calls = node->is.calls,
                                                            .time = ks_cost(node),
                                                            .self = ks_cost(node),
                                                            .rank_time = *ks_cost_spread(node),
                                                            .open = node->is.open});
  }
  KS_EACH (node, tree.nodes) {
    if (node->parent == KS_NO_NODE) continue;
    ks_figures *parent = &tree.nodes.at[node->parent].is;
    parent->self = fmax(parent->self - node->is.time, 0);
  }
  free(new_index);
  return tree;
}

typedef struct {
  double kokkos_time, launches;
} subtree;

// In an inverted tree, a row's time is in Kokkos if the root above it is not a region.
static subtree *subtrees_of(const ks_profile *tree, bool is_inverted) {
  const ks_node *nodes = tree->nodes.at;
  subtree *sums = ks_zeroed(tree->nodes.count, sizeof *sums);
  for (size_t i = 0; is_inverted && i < tree->nodes.count; i++) {
    bool in_kokkos = nodes[i].parent == KS_NO_NODE ? nodes[i].kind != KS_REGION
                                                   : sums[nodes[i].parent].kokkos_time > 0;
    sums[i].kokkos_time = in_kokkos ? nodes[i].is.time : 0;
  }
  for (size_t i = tree->nodes.count; !is_inverted && i-- > 0;) {
    if (nodes[i].kind != KS_REGION)
      sums[i] = (subtree){nodes[i].is.time, sums[i].launches + nodes[i].is.calls};
    if (nodes[i].parent == KS_NO_NODE) continue;
    sums[nodes[i].parent].kokkos_time += sums[i].kokkos_time;
    sums[nodes[i].parent].launches += sums[i].launches;
  }
  return sums;
}

typedef struct {
  double average, percent, in_kokkos, imbalance, remainder, rate;
} columns;

static columns columns_of(const ks_profile *tree, const ks_node *node, const subtree *sums) {
  const subtree *sum = &sums[node - tree->nodes.at];
  double time = node->is.time;
  return (columns){.average = time / tree->ranks.count,
                   .percent = 100 * ks_ratio(time, tree->run.elapsed_sum),
                   .in_kokkos = 100 * fmin(ks_ratio(sum->kokkos_time, time), 1),
                   .imbalance = 100 * ks_imbalance(node, tree),
                   .remainder = 100 * ks_ratio(node->is.self, time),
                   .rate = ks_ratio(sum->launches, time)};
}

static void put_rule(ks_buffer *out, const ks_profile *profile) {
  ks_printf(out, "===================%s\n", profile->run.world_size > 1 ? " " : "");
}

static void put_rows(ks_buffer *out, const ks_profile *tree, double threshold, bool is_inverted) {
  ks_outline outline = ks_outline_of(tree, threshold, 0);
  subtree *sums = subtrees_of(tree, is_inverted);
  bool continues[DEEPEST_INDENT] = {0};
  put_rule(out, tree);
  KS_EACH (row, outline.rows) {
    for (uint32_t depth = 0; depth < row->depth && depth < DEEPEST_INDENT; depth++)
      ks_put(out, continues[depth] ? "|   " : "    ");
    if (row->depth < DEEPEST_INDENT) continues[row->depth] = row->has_later_sibling;
    columns is = columns_of(tree, row->node, sums);
    ks_printf(out, "|-> %.2e sec %.1f%% %.1f%% %.1f%% ", is.average, is.percent, is.in_kokkos,
              is.imbalance);
    if (row->node->kind == KS_REGION && !is_inverted)
      ks_printf(out, "%.1f%% %.2e", is.remainder, is.rate);
    else
      ks_put(out, "------");
    ks_printf(out, " %.0f %s [%s]\n", row->node->is.calls, ks_printable(row->node->name),
              row->node->kind_name);
  }
  ks_put(out, "\n");
  free(sums);
  free(outline.rows.at);
}

static const char *holder_path(ks_names *names, const ks_holder *holder) {
  const char *frames = ks_path_of(names, holder->node, "/");
  return ks_format("%s%s%s", frames, *frames ? "/" : "", ks_printable(holder->name));
}

static void put_space(ks_buffer *out, ks_names *names, const ks_space *space) {
  ks_printf(out, "KOKKOS %s SPACE:\n", ks_printable(title_of(space->name)));
  put_rule(out, names->profile);
  ks_printf(out, "MAX MEMORY ALLOCATED: %.1f kB\n", space->peak / 1024);
  if (names->profile->run.world_size > 1)
    ks_printf(out, "MPI RANK WITH MAX MEMORY: %d\n", space->peak_rank);
  ks_put(out, "ALLOCATIONS AT TIME OF HIGH WATER MARK:\n");
  ks_holders holders = ks_holders_sorted(&space->at_peak);
  KS_EACH (holder, holders) {
    double percent = 100 * ks_ratio(holder->bytes, space->peak);
    if (percent >= 0.1) ks_printf(out, "  %.1f%% %s\n", percent, holder_path(names, holder));
  }
  ks_put(out, "\n");
  free(holders.at);
}

static void put_memory(ks_buffer *out, const ks_profile *profile) {
  ks_names names = ks_names_of(profile, true);
  for (size_t i = 0; i < KS_COUNT(groups); i++) {
    const ks_space unused = {.name = groups[i].space}, *found = &unused;
    KS_EACH (space, profile->spaces)
      if (strcmp(space->name, groups[i].space) == 0) found = space;
    put_space(out, &names, found);
  }
  KS_EACH (space, profile->spaces)
    if (title_of(space->name) == space->name) put_space(out, &names, space);
  ks_names_free(&names);

  ks_put(out, "Host process high water mark memory consumption: ");
  ks_put_peak_rss(out, profile, profile->run.world_size > 1);
}

void ks_put_peak_rss(ks_buffer *out, const ks_profile *profile, bool with_spread) {
  const ks_run *run = &profile->run;
  ks_printf(out, "%.0f kB\n", run->rss.max / 1024);
  if (with_spread)
    ks_printf(out, "  Max: %.0f, Min: %.0f, Ave: %.0f kB\n", run->rss.max / 1024,
              run->rss.min / 1024, floor(run->rss_sum / 1024 / KS_MAX(run->rss.ranks, 1)));
  ks_put(out, "\n");
}

void ks_report_space_time_stack(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  static const char shared_columns[] =
      "<average time> <percent of total time> <percent time in Kokkos> <percent MPI imbalance>";
  ks_profile tree = reduced(profile), inverted = ks_inverted(&tree, style->threshold);
  ks_printf(out, "\nBEGIN KOKKOS PROFILING REPORT:\nTOTAL TIME: %g seconds\n",
            profile->run.elapsed);
  ks_printf(
      out,
      "TOP-DOWN TIME TREE:\n%s <remainder> <kernels per second> <number of calls> <name> [type]\n",
      shared_columns);
  put_rows(out, &tree, style->threshold, false);
  ks_printf(out, "BOTTOM-UP TIME TREE:\n%s <number of calls> <name> [type]\n", shared_columns);
  put_rows(out, &inverted, style->threshold, true);
  put_memory(out, profile);
  ks_put(out, "END KOKKOS PROFILING REPORT.\n");
  ks_profile_free(&inverted);
  ks_profile_free(&tree);
}

// Ids look like the addresses that upstream prints; the root, which is not listed, is 0x1.
static void put_json_row(ks_buffer *out, const ks_profile *tree, const ks_node *node,
                         const subtree *sums) {
  columns is = columns_of(tree, node, sums);
  ks_printf(out, "{\n\"average-time\" : %.2e,\n\"percent\" : %.1f,\n", is.average, is.percent);
  ks_printf(out, "\"percent-kokkos\" : %.1f,\n\"imbalance\" : %.1f,\n", is.in_kokkos, is.imbalance);
  if (node->kind == KS_REGION)
    ks_printf(out, "\"remainder\" : %.1f,\n\"kernels-per-second\" : %.2e,\n", is.remainder,
              is.rate);
  else
    ks_put(out, "\"remainder\" : \"N/A\",\n\"kernels-per-second\" : \"N/A\",\n");
  ks_printf(out, "\"number-of-calls\" : %.0f,\n\"name\" : ", node->is.calls);
  ks_json_string(out, node->name);
  ks_printf(out, ",\n\"parent-id\" : \"%#x\",\n\"id\" : \"%#tx\",\n\"kernel-type\" : \"%s\"\n}",
            node->parent + 2, node - tree->nodes.at + 2, node->kind_name);
}

void ks_report_space_time_stack_json(ks_buffer *out, const ks_profile *profile,
                                     const ks_style *style) {
  ks_profile tree = reduced(profile);
  ks_outline outline = ks_outline_of(&tree, style->threshold, 0);
  subtree *sums = subtrees_of(&tree, false);
  ks_put(out, "{\n\"space-time-stack-data\" : [");
  KS_EACH (row, outline.rows) {
    ks_json_element(out, "");
    put_json_row(out, &tree, row->node, sums);
  }
  ks_put(out, "\n],\n\"space-time-stack-memory\" : [");
  KS_EACH (space, profile->spaces) {
    ks_json_element(out, "");
    ks_put(out, "{");
    ks_json_text_member(out, "space", space->name);
    ks_json_number_member(out, "max-bytes", space->peak);
    ks_json_number_member(out, "rank", space->peak_rank);
    ks_put(out, "}");
  }
  ks_put(out, "\n]\n}\n");
  free(sums);
  free(outline.rows.at);
  ks_profile_free(&tree);
}
