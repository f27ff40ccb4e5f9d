// Deep copies that cost more than they need to.
#include "analysis/findings/finders.h"
#include "base/intern.h"
#include "base/units.h"

#include <math.h>

enum { SMALL_BYTES = 16 << 10, MANY_COPIES = 500, MANY_TRIPS = 10 };

static bool is_small(const ks_node *node) { return node->is.bytes < SMALL_BYTES * node->is.calls; }

// On the host, a copy's time includes its fences, and so the wait for earlier kernels. Beside a GPU
// it is the transfer and the GPU's idle time round it, or without that a typical latency.
static double *losses_of(const ks_profile *profile) {
  const double latency = 15e-6;
  double *losses = ks_gpu_idle_around(profile), *loss = losses;
  KS_EACH (node, profile->nodes) {
    *loss = profile->run.device_span > 0
                ? fmin(node->is.time, node->is.device_time + fmax(*loss, node->is.calls * latency))
                : node->is.time;
    loss++;
  }
  return losses;
}

ks_finding ks_find_small_copies(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_loss copies = {0};
  double *losses = losses_of(profile);
  double bytes = 0;
  KS_EACH (node, profile->nodes) {
    if (node->kind != KS_COPY || !is_small(node)) continue;
    ks_loss_add(&copies, node, losses[ks_index_of(profile, node)]);
    bytes += node->is.bytes;
  }
  free(losses);
  ks_finding found = ks_finding_about(profile, &copies);
  // One copy in a step leaves nothing to pack, and the GPU's wait for it is another finding.
  bool is_packed = KS_ROW_COUNT(profile, gpu_idle) && copies.calls <= ks_most_launches(profile);
  if (ks_per_rank(profile, copies.calls) < MANY_COPIES || is_packed) return found;
  found.title = "Many small copies";
  found.evidence = ks_format("%s deep copies move %s each on average, above all %s.",
                             ks_count(copies.calls).text, ks_bytes(bytes / copies.calls).text,
                             ks_quoted(names, copies.worst));
  found.cure = "Pack the values into one View and copy it once, or keep them on the device. "
               "Passing an execution space to deep_copy saves its two fences.";
  return found;
}

static ks_key key_of(ks_route way) {
  return (ks_key){way.to_label, way.from_label,
                  ks_hash_mix((uintptr_t)way.to_space, (uintptr_t)way.from_space)};
}

static ks_route reversed(ks_route way) {
  return (ks_route){way.from_space, way.from_label, way.to_space, way.to_label};
}

static ks_map calls_by_route(const ks_profile *profile) {
  ks_map calls = {0};
  KS_EACH (node, profile->nodes)
    if (node->route.to_space && !is_small(node))
      *ks_map_at(&calls, key_of(node->route)) += (size_t)node->is.calls;
  return calls;
}

static bool is_frequent(const ks_profile *profile, ks_map *calls, ks_route way) {
  return ks_per_rank(profile, (double)*ks_map_at(calls, key_of(way))) >= MANY_TRIPS;
}

static bool is_to_itself(const ks_route *way) {
  return way->to_space == way->from_space && way->to_label == way->from_label;
}

ks_finding ks_find_round_trips(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_map calls = calls_by_route(profile);
  ks_loss copies = {0};
  double *losses = losses_of(profile);
  double bytes = 0;
  KS_EACH (node, profile->nodes) {
    const ks_route *way = &node->route;
    if (!way->to_space || is_small(node) || is_to_itself(way) ||
        !is_frequent(profile, &calls, *way) || !is_frequent(profile, &calls, reversed(*way)))
      continue;
    ks_loss_add(&copies, node, losses[ks_index_of(profile, node)]);
    bytes += node->is.bytes;
  }
  ks_map_free(&calls);
  free(losses);
  ks_finding found = ks_finding_about(profile, &copies);
  if (!copies.worst) return found;
  found.title = "Data goes back and forth";
  found.evidence =
      ks_format("%s copies move %s between the same Views in both directions, above all %s.",
                ks_count(copies.calls).text, ks_bytes(bytes).text, ks_quoted(names, copies.worst));
  found.cure = "Do the work between the two copies where the data lives, copy only what changed, "
               "or swap the Views.";
  return found;
}

// A copy with one that goes back is a round trip, and a fill has no source.
ks_finding ks_find_repeated_copy(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_map calls = calls_by_route(profile);
  ks_loss copies = {0};
  double *losses = losses_of(profile);
  KS_EACH (node, profile->nodes) {
    const ks_route *way = &node->route;
    if (!way->to_space || is_small(node) || ks_is_scalar_label(way->from_label) ||
        !is_frequent(profile, &calls, *way))
      continue;
    // Whoever pins either side means to copy often.
    if (!is_frequent(profile, &calls, reversed(*way)) && !strstr(way->to_space, "Pinned") &&
        !strstr(way->from_space, "Pinned"))
      ks_loss_add(&copies, node, losses[ks_index_of(profile, node)]);
  }
  ks_map_free(&calls);
  free(losses);
  if (!copies.worst) return (ks_finding){0};
  const ks_node *worst = copies.worst;
  ks_finding found = ks_finding_about(profile, &(ks_loss){copies.most, .worst = worst});
  found.title = "The same View is copied again and again";
  found.evidence =
      ks_format("%s is copied %s times, %s each, and never back.", ks_quoted(names, worst),
                ks_count(worst->is.calls).text, ks_bytes(worst->is.bytes / worst->is.calls).text);
  found.cure =
      worst->route.to_space == worst->route.from_space
          ? "Swap the two Views in place of copying, or copy only when the source has changed."
          : "Copy only when the source has changed and the copy is read, and only the part that is "
            "needed.";
  return found;
}
