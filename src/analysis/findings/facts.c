#include "analysis/findings/facts.h"

#include "analysis/cost.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/units.h"

#include <math.h>

#define SHORTEST_RUN 0.5
enum { LONGEST_RANK_LIST = 40 };

bool ks_is_too_short_to_matter(const ks_profile *profile) {
  return profile->run.elapsed < SHORTEST_RUN;
}

bool ks_ran_on_host(const ks_node *kernel) {
  return ks_is_kernel(kernel->kind) && kernel->is.device_time == 0 &&
         ks_backend_is_synchronous(ks_backend_of(ks_device_id(kernel)));
}

static void add_if_on_host(const ks_node *kernel, void *seconds) {
  if (ks_ran_on_host(kernel)) *(double *)seconds += kernel->is.time;
}

double ks_host_kernel_seconds(const ks_profile *profile) {
  double seconds = 0;
  ks_each_outer_kernel(profile, add_if_on_host, &seconds);
  return ks_per_rank(profile, seconds);
}

ks_finding ks_fact_costing(const ks_profile *profile, double seconds) {
  double run = ks_per_rank(profile, profile->run.elapsed_sum);
  seconds = fmin(seconds, run);
  return (ks_finding){
      .seconds = seconds, .share = ks_ratio(seconds, run), .is_fact = true, .node = KS_NO_NODE};
}

void ks_blame_rank(ks_host_case *one, const ks_placed_rank *rank) {
  const ks_ranks_row *account = KS_FIND_ROW(one->profile, ranks, .rank = rank->row->rank);
  one->has_groups |= rank->ranks > 1 || (account && account->ranks > 1);
  ks_ranks_include(&one->at_fault, (int)rank->row->rank);
}

static const char *extent_of(const ks_finding *found, int hosts_at_fault, size_t hosts) {
  const char *ranks = found->ranks ? ks_text_elided(found->ranks, LONGEST_RANK_LIST) : NULL;
  if (hosts > 1)
    return ks_format(" This holds on %d of the %zu nodes checked%s.", hosts_at_fault, hosts,
                     ranks ? ks_format(" (ranks: %s)", ranks) : "");
  return ranks ? ks_format(" Ranks: %s.", ranks) : "";
}

ks_finding ks_judge_hosts(const ks_profile *profile, ks_finding (*judge)(ks_host_case *one)) {
  ks_finding worst = {0};
  if (ks_is_too_short_to_matter(profile)) return worst;
  ks_host_case one = {profile, ks_launcher_named(ks_profile_origin(profile, "launcher")),
                      .host_kernel_seconds = ks_host_kernel_seconds(profile)};
  ks_hosts hosts = ks_hosts_of(profile);
  int hosts_at_fault = 0;
  KS_EACH (host, hosts) {
    one.host = host;
    ks_finding found = host->ranks ? judge(&one) : (ks_finding){0};
    hosts_at_fault += found.title != NULL;
    if (found.title && (!worst.title || found.seconds > worst.seconds)) worst = found;
  }
  if (worst.title && profile->ranks.count > 1) {
    if (!one.has_groups) worst.ranks = ks_ranks_text(&one.at_fault);
    worst.evidence =
        ks_format("%s%s", worst.evidence, extent_of(&worst, hosts_at_fault, hosts.count));
  }
  free(one.at_fault.spans.at);
  ks_hosts_free(&hosts);
  return worst;
}

const char *ks_counted(int count, const char *noun) {
  return ks_format("%d %s%s", count, noun, ks_plural(count));
}
