// Messages that cost more than their bytes should.
#include "analysis/findings/finders.h"

#include "analysis/cost.h"
#include "analysis/mpi_wait.h"
#include "base/intern.h"
#include "base/units.h"

#include <math.h>

enum { LARGEST_SMALL_CLASS = 10, MANY_MESSAGES = 1000, MANY_A_STEP = 10, MANY_TRIPS = 10 };

// No program has more steps than it has both rounds of MPI calls and launches of one kernel.
static double most_steps(const ks_profile *profile) {
  double rounds = 0;
  KS_EACH_ROW (row, profile, rounds) rounds += row->early + row->late;
  return ks_per_rank(profile, fmax(rounds, ks_most_launches(profile)));
}

static bool sends(const ks_node *call) {
  return strstr(call->name, "end") || strstr(call->name, "Start") || strstr(call->name, "Put");
}

ks_finding ks_find_small_messages(ks_names *names) {
  const ks_profile *profile = names->profile;
  double small = 0, all = 0, to_one_peer = 0, steps = most_steps(profile);
  KS_EACH_ROW (row, profile, mpi_peers) {
    const ks_ranks_row *rank = KS_FIND_ROW(profile, ranks, .rank = row->rank);
    small += row->small_messages, all += row->messages;
    to_one_peer = fmax(to_one_peer, row->small_messages / (rank ? fmax(rank->ranks, 1) : 1));
  }
  if (to_one_peer < MANY_MESSAGES || steps < 1 || to_one_peer < MANY_A_STEP * steps)
    return (ks_finding){0};
  ks_mpi_split split = ks_mpi_split_of(profile);
  ks_mpi_calls most = {0};
  double seconds = 0, waited = 0;
  KS_EACH (calls, split) {
    if (calls->family == KS_COLLECTIVE || ks_is_empty_poll(calls)) continue;
    const ks_node *node = &profile->nodes.at[calls->node];
    bool is_small = calls->size_class <= LARGEST_SMALL_CLASS;
    if (is_small || (strstr(node->name, "all") && small > 0.9 * all))
      seconds += calls->time - calls->wait, waited += calls->wait;
    if (is_small && sends(node) && calls->calls > most.calls) most = *calls;
  }
  free(split.at);
  if (most.calls == 0) return (ks_finding){0};
  // A rank may also wait for as long as its peer is busy with them.
  ks_finding found =
      ks_finding_of_seconds(profile, ks_per_rank(profile, seconds + fmin(waited, seconds)));
  found.title = "Many small messages to one peer";
  found.evidence =
      ks_format("A rank sends %s messages to one peer, at least %.0f in a step. Most have %s.",
                ks_count(to_one_peer).text, floor(to_one_peer / steps),
                ks_bytes(most.bytes / most.calls).text);
  found.cure = "Pack what goes to each peer into one buffer, and send it once in a step.";
  found.site = ks_line_of_stack(profile, most.stack);
  return found;
}

// Calls that outnumber the steps so far have next to no work between them.
ks_finding ks_find_small_collectives(ks_names *names) {
  const ks_profile *profile = names->profile;
  double steps = most_steps(profile);
  ks_mpi_split split = ks_mpi_split_of(profile);
  ks_mpi_calls most = {0};
  KS_EACH (calls, split)
    if (calls->family == KS_COLLECTIVE && calls->size_class > 0 &&
        calls->size_class <= LARGEST_SMALL_CLASS &&
        ks_per_rank(profile, calls->calls) >= fmax(MANY_MESSAGES, MANY_A_STEP * steps) &&
        calls->time - calls->wait > most.time - most.wait)
      most = *calls;
  free(split.at);
  if (most.calls == 0 || steps < 1) return (ks_finding){0};
  double calls = ks_per_rank(profile, most.calls);
  ks_finding found = ks_finding_of_seconds(profile, ks_per_rank(profile, most.time - most.wait));
  found.gain = found.seconds * (1 - steps / calls);
  found.node = most.node;
  found.site = ks_line_of_stack(profile, most.stack);
  found.title = "Many small collectives in a row";
  found.evidence =
      ks_format("A rank calls %s there %s times, at least %.0f in a step, with %s each.",
                ks_name_of(names, &profile->nodes.at[most.node]), ks_count(calls).text,
                floor(calls / steps), ks_bytes(most.bytes / most.calls).text);
  found.cure =
      "Unless one needs the result of another, put the values into an array and make one call.";
  return found;
}

static bool is_unified(const char *space) {
  return strstr(space, "UVM") || strstr(space, "Managed") || strstr(space, "SharedUSM");
}
static bool is_on_host(const char *space) { return strstr(space, "Host") || strstr(space, "HBW"); }

// A nonblocking call's bytes are moved in a later call, so time is shared out by bytes.
ks_finding ks_find_unified_buffers(ks_names *names) {
  const ks_profile *profile = names->profile;
  const ks_mpi_buffers_row *largest = NULL;
  double unified = 0, all = 0, transfer = 0;
  KS_EACH_ROW (row, profile, mpi_buffers) {
    all += row->bytes;
    if (!is_unified(row->space)) continue;
    unified += row->bytes;
    if (!largest || row->bytes > largest->bytes) largest = row;
  }
  if (!largest) return (ks_finding){0};
  ks_mpi_split split = ks_mpi_split_of(profile);
  KS_EACH (calls, split)
    if (calls->size_class > 0) transfer += calls->time - calls->wait;
  free(split.at);
  // Page faults slow the kernels that pack and unpack the buffers too.
  double migrating = 0;
  KS_EACH_ROW (moved, profile, gpu_migrations) {
    bool is_buffer = false;
    KS_EACH_ROW (row, profile, mpi_buffers)
      is_buffer |= is_unified(row->space) && row->label == moved->view;
    if (is_buffer) migrating += moved->seconds;
  }
  ks_finding found = ks_finding_of_seconds(
      profile, ks_per_rank(profile, fmax(transfer * ks_ratio(unified, all), migrating)));
  found.explains = migrating > 0 ? "unified-thrashing,gpu-waits-for-mpi" : "gpu-waits-for-mpi";
  found.node = (uint32_t)largest->node;
  found.title = "MPI buffers are in unified memory";
  found.evidence = ks_format("MPI moves %s from and to it, above all '%s' in %s. Its pages migrate "
                             "to the host and back for that.",
                             ks_bytes(unified).text, ks_shown_label(largest->label),
                             ks_shown_label(largest->space));
  found.cure = "Keep the buffers in plain device memory with a GPU-aware MPI, or else in pinned "
               "host memory.";
  return found;
}

ks_finding ks_find_host_staging(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_map bytes = {0};
  KS_EACH_ROW (row, profile, mpi_buffers)
    if (*row->label && is_on_host(row->space) && !strstr(row->space, "Pinned"))
      *ks_map_at(&bytes, (ks_key){row->space, row->label, 0}) += (size_t)fmin(row->bytes, 1e18);
  ks_loss copies = {0};
  KS_EACH (node, profile->nodes) {
    const ks_route *way = &node->route;
    if (!way->to_space || is_on_host(way->to_space) == is_on_host(way->from_space) ||
        ks_per_rank(profile, node->is.calls) < MANY_TRIPS)
      continue;
    const size_t *sent = ks_map_find(&bytes, is_on_host(way->to_space)
                                                 ? (ks_key){way->to_space, way->to_label, 0}
                                                 : (ks_key){way->from_space, way->from_label, 0});
    if (sent && (double)*sent >= node->is.bytes / 4) ks_loss_add(&copies, node, ks_cost(node));
  }
  ks_map_free(&bytes);
  ks_finding found = ks_finding_about(profile, &copies);
  if (!copies.worst) return found;
  found.title = "Messages are staged through the host";
  found.evidence = ks_format("%s copies carry MPI's buffers between device and host, above all %s.",
                             ks_count(copies.calls).text, ks_quoted(names, copies.worst));
  found.cure = "With a GPU-aware MPI, pass the device's Views to it. Without one, stage through "
               "pinned memory.";
  found.explains = "round-trips,repeated-copy";
  return found;
}
