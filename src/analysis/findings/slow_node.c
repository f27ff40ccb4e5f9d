// A node on which the same kernels take longer than on its peers.
#include "analysis/findings/finders.h"

#include "analysis/cost.h"
#include "base/intern.h"
#include "base/units.h"
#include "profile/rank_groups.h"

#include <math.h>

#define SLOWER 1.15
#define MAIN_KERNEL 0.05 // of all kernels' cost

typedef struct {
  const char *name;
  double ranks, work, least_work;
} host;

// More work would rarely slow each of its ranks and each of their kernels alike.
static host slowest_host(const ks_profile *profile, double *usual_work) {
  KS_ARRAY(host) hosts = {0};
  ks_map places = {0};
  host all = {0}, slowest = {0};
  KS_EACH_ROW (row, profile, ranks) {
    size_t *place = ks_map_at(&places, (ks_key){.first = row->host});
    KS_APPEND_ONCE(hosts, place, (host){row->host, .least_work = INFINITY});
    host *one = &hosts.at[*place - 1];
    one->ranks += row->ranks, all.ranks += row->ranks;
    one->work += ks_rank_work(row) * row->ranks, all.work += ks_rank_work(row) * row->ranks;
    one->least_work = fmin(one->least_work, ks_rank_work(row));
  }
  KS_EACH (one, hosts)
    if (one->ranks >= 2 && one->ranks <= all.ranks / 2 && *one->name &&
        strcmp(one->name, KS_SEVERAL) != 0 && one->least_work > slowest.least_work)
      slowest = *one;
  *usual_work = ks_ratio(all.work - slowest.work, all.ranks - slowest.ranks);
  free(hosts.at);
  ks_map_free(&places);
  return slowest;
}

typedef struct {
  double least, most;
  int kernels;
} slowdowns;

static slowdowns slowdowns_on(const ks_profile *profile, const char *name) {
  struct {
    double cost, calls;
  } *here = ks_zeroed(profile->nodes.count, sizeof *here);
  KS_EACH_ROW (row, profile, rank_nodes) {
    const ks_ranks_row *rank = KS_FIND_ROW(profile, ranks, .rank = row->rank);
    if (rank && rank->host == name && row->node != KS_NO_NODE)
      here[row->node].cost += row->cost, here[row->node].calls += row->calls;
  }
  slowdowns found = {.least = INFINITY};
  double all = ks_kernel_cost(profile);
  KS_EACH (node, profile->nodes) {
    if (!ks_is_kernel(node->kind) || ks_cost(node) < MAIN_KERNEL * all) continue;
    size_t i = ks_index_of(profile, node);
    double factor =
        ks_ratio(ks_ratio(here[i].cost, here[i].calls),
                 ks_ratio(ks_cost(node) - here[i].cost, node->is.calls - here[i].calls));
    found = (slowdowns){fmin(found.least, factor), fmax(found.most, factor), found.kernels + 1};
  }
  free(here);
  return found;
}

ks_finding ks_find_slow_node(ks_names *names) {
  const ks_profile *profile = names->profile;
  double usual_work;
  host slow = slowest_host(profile, &usual_work);
  if (!slow.name || slow.least_work < SLOWER * usual_work) return (ks_finding){0};
  slowdowns by = slowdowns_on(profile, slow.name);
  if (!by.kernels || by.least < SLOWER) return (ks_finding){0};
  ks_finding found = ks_finding_of_seconds(profile, slow.work / slow.ranks - usual_work);
  ks_ranks ranks = {0};
  KS_EACH_ROW (row, profile, ranks)
    if (row->host == slow.name) ks_add_members(&ranks, profile, row);
  found.ranks = ks_ranks_text(&ranks);
  free(ranks.spans.at);
  found.title = ks_format("The node %s is slower than its peers", ks_shown_label(slow.name));
  found.evidence = ks_format("All of its %.0f ranks are late, and each main kernel takes %.2f to "
                             "%.2f times as long there.",
                             slow.ranks, by.least, by.most);
  found.cure = "Unless those ranks have more work, check its clock rate and stray processes, or "
               "leave it out, as with sbatch --exclude.";
  found.explains = "late-rank,mpi-waiting,imbalance";
  return found;
}
