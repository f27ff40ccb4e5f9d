// Several ranks on one GPU while another has none.
#include "analysis/findings/facts.h"

#include "analysis/cost.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

enum { LONGEST_GPU_NAME = 44 };

// A cgroup may show each rank another GPU under the same number, so a GPU is known by its number
// together with the device files that the rank can reach.
static size_t *users_of(ks_map *users, const ks_placement_row *row, const char *gpu) {
  return ks_map_at(users, (ks_key){.first = row->reachable_gpus, .second = gpu});
}

typedef struct {
  ks_map users;
  int used, present, most; // the last is the ranks of the fullest GPU
  const char *fullest;
} gpu_census;

static gpu_census census_of(const ks_host *host) {
  gpu_census all = {0};
  cpu_set_t present;
  CPU_ZERO(&present);
  bool is_known = true;
  KS_EACH (rank, host->placed) {
    cpu_set_t reachable = ks_cpus_parse(rank->row->reachable_gpus);
    CPU_OR(&present, &present, &reachable);
    ks_strings gpus = ks_split(rank->row->gpus, ",");
    is_known &= (gpus.count > 0) == (CPU_COUNT(&reachable) > 0);
    KS_EACH (gpu, gpus) {
      size_t *users = users_of(&all.users, rank->row, *gpu);
      all.used += *users == 0;
      *users += (size_t)rank->ranks;
      if (*users <= (size_t)all.most) continue;
      all.most = (int)*users;
      all.fullest = *gpu;
    }
    free(gpus.at);
  }
  all.present = is_known ? CPU_COUNT(&present) : 0;
  return all;
}

// Of the mean rank. Where only launches were timed, the GPU may have worked all the time.
static double gpu_seconds(const ks_host_case *one) {
  const ks_profile *profile = one->profile;
  if (profile->run.timing == KS_TIMING_LAUNCH) return profile->run.elapsed;
  if (profile->run.device_span > 0) return ks_per_rank(profile, profile->run.device_busy);
  return ks_per_rank(profile, ks_kernel_cost(profile)) - one->host_kernel_seconds;
}

static const char *cure(const ks_host_case *one, int gpus) {
  uint32_t backends = one->profile->run.backends;
  const char *variable = backends & 1u << KS_HIP    ? "ROCR_VISIBLE_DEVICES"
                         : backends & 1u << KS_SYCL ? "ZE_AFFINITY_MASK"
                                                    : "CUDA_VISIBLE_DEVICES";
  const ks_launcher *launcher = one->launcher;
  const char *how =
      launcher->gpu_each && one->host->ranks <= gpus
          ? launcher->gpu_each
          : ks_format("start each through a script that exports %s=$((%s %% %d))", variable,
                      launcher->local_rank ? launcher->local_rank : "LOCAL_RANK", gpus);
  return ks_format("If those GPUs are the job's, spread the ranks over them: %s. Drop any fixed "
                   "--kokkos-device-id or KOKKOS_DEVICE_ID.",
                   how);
}

static void blame_sharers(ks_host_case *one, ks_map *users) {
  KS_EACH (rank, one->host->placed) {
    ks_strings gpus = ks_split(rank->row->gpus, ",");
    KS_EACH (gpu, gpus)
      if (*users_of(users, rank->row, *gpu) > 1) ks_blame_rank(one, rank);
    free(gpus.at);
  }
}

// A rank waits at most for the work of those that would move away.
static ks_finding judge(ks_host_case *one) {
  gpu_census all = census_of(one->host);
  ks_finding found = {0};
  int fair = all.present ? (one->host->ranks + all.present - 1) / all.present : 0;
  if (all.used < all.present && all.most > fair)
    found = ks_fact_costing(one->profile,
                            fmin(gpu_seconds(one) * (all.most - fair),
                                 one->profile->run.elapsed * (1 - (double)fair / all.most)));
  if (found.share >= KS_NOTABLE_SHARE) {
    blame_sharers(one, &all.users);
    found.title = "Ranks share a GPU while another idles";
    found.explains = "late-rank,imbalance,slow-node,fence-waits,idle-gpu,read-back,"
                     "gpu-waits-for-launches,gpu-waits-for-copies";
    found.evidence = ks_format("On %s, %d ranks use GPU %s, and the job leaves %d of %s unused.",
                               ks_printable(one->host->name), all.most,
                               ks_text_elided(ks_printable(all.fullest), LONGEST_GPU_NAME),
                               all.present - all.used, ks_counted(all.present, "GPU"));
    found.cure = cure(one, all.present);
  }
  ks_map_free(&all.users);
  return found;
}

bool ks_ranks_share_a_gpu(const ks_profile *profile) {
  ks_hosts hosts = ks_hosts_of(profile);
  bool is_shared = false;
  KS_EACH (host, hosts) {
    gpu_census all = census_of(host);
    is_shared |= all.most > 1;
    ks_map_free(&all.users);
  }
  ks_hosts_free(&hosts);
  return is_shared;
}

ks_finding ks_find_shared_gpu(ks_names *names) { return ks_judge_hosts(names->profile, judge); }
