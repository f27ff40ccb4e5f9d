// What the finders of placement and build share.
#pragma once

#include "analysis/findings/finders.h"
#include "analysis/hosts.h"
#include "job/launchers.h"

// A fact that costs less of a run than this is not worth the reader's time.
#define KS_NOTABLE_SHARE 0.05

bool ks_is_too_short_to_matter(const ks_profile *profile);
// Of the mean rank, in kernels that ran on its CPUs.
double ks_host_kernel_seconds(const ks_profile *profile);
bool ks_ran_on_host(const ks_node *kernel);
// With the time at stake filled in.
ks_finding ks_fact_costing(const ks_profile *profile, double seconds);

typedef struct {
  const ks_profile *profile;
  const ks_launcher *launcher;
  double host_kernel_seconds;
  const ks_host *host;
  ks_ranks at_fault; // on all hosts
  bool has_groups;
} ks_host_case;

// Judges each host, and returns the finding of the worst with the ranks of all.
ks_finding ks_judge_hosts(const ks_profile *profile, ks_finding (*judge)(ks_host_case *one));
void ks_blame_rank(ks_host_case *one, const ks_placed_rank *rank);
// As in "1 CPU" and "2 CPUs".
const char *ks_counted(int count, const char *noun);
