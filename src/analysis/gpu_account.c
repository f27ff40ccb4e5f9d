#include "analysis/gpu_account.h"

#include "base/units.h"
#include "catalog/gpu_words.h"

#include <math.h>

#define CAUSE(name, title)                                                                         \
  { {#name, offsetof(ks_gpu_account, name), KS_REQUIRED, KS_MERGE_SUM}, title }

const ks_account_part ks_gpu_idle_causes[] = {
    CAUSE(host, "host code"),
    CAUSE(host_kernels, "kernels on the host"),
    CAUSE(mpi, "MPI"),
    CAUSE(allocation, "allocating and freeing"),
    CAUSE(blocking_copies, "blocking copies"),
    CAUSE(fences, "returning from fences"),
    CAUSE(launch, "launch latency"),
    CAUSE(kscope, "kscope"),
    CAUSE(unexplained, "unexplained"),
    {{0}, NULL},
};

static double *part_for_cause(ks_gpu_account *account, const char *cause) {
  if (strcmp(cause, KS_IDLE_HOST) == 0) return &account->host;
  if (strcmp(cause, KS_IDLE_LAUNCH) == 0) return &account->launch;
  if (strcmp(cause, KS_IDLE_COPY) == 0) return &account->blocking_copies;
  if (strcmp(cause, KS_IDLE_ALLOCATION) == 0) return &account->allocation;
  return strcmp(cause, KS_IDLE_KSCOPE) == 0 ? &account->kscope : &account->unexplained;
}

static double *part_for_sample(ks_gpu_account *account, const ks_profile *profile,
                               const ks_part *parts, const ks_gpu_idle_samples_row *sample) {
  if (strcmp(sample->state, KS_IN_KSCOPE) == 0) return &account->kscope;
  if (sample->node == KS_NO_NODE) return &account->host;
  const ks_node *node = &profile->nodes.at[sample->node];
  switch (parts[sample->node]) {
    case KS_PART_MPI: return &account->mpi;
    case KS_PART_FENCES: return &account->fences;
    case KS_PART_COPIES: return &account->blocking_copies;
    case KS_PART_KERNELS:
      if (node->kind == KS_FENCE) return &account->fences;
      return node->is.device_time > 0 && !node->is.on_host ? &account->launch
                                                           : &account->host_kernels;
    default: return &account->host;
  }
}

// The gaps between calls of the GPU's runtime have exact lengths, which the samples in them divide.
static void divide_host_time(ks_gpu_account *account, const ks_profile *profile) {
  double sampled = 0, between = account->host;
  KS_EACH_ROW (sample, profile, gpu_idle_samples) sampled += sample->seconds;
  if (sampled == 0) return;
  account->host = 0;
  ks_part *parts = ks_profile_parts(profile);
  KS_EACH_ROW (sample, profile, gpu_idle_samples)
    *part_for_sample(account, profile, parts, sample) += between * sample->seconds / sampled;
  free(parts);
}

// Work that overlaps on several streams is counted once, and shared out by its lengths.
static void divide_busy_time(ks_gpu_account *account, const ks_profile *profile, double busy) {
  double all = 0, copies = 0;
  KS_EACH (node, profile->nodes) {
    all += node->is.device_self;
    if (node->kind == KS_GPU_COPY) copies += node->is.device_self;
  }
  account->copies = busy * ks_ratio(copies, all);
  account->kernels = busy - account->copies;
}

ks_gpu_account ks_gpu_account_of(const ks_profile *profile) {
  double ranks = profile->ranks.count, charged = 0;
  ks_gpu_account account = {.elapsed = profile->run.device_span / ranks};
  double busy = fmin(profile->run.device_busy / ranks, account.elapsed);
  divide_busy_time(&account, profile, busy);
  account.idle = account.elapsed - busy;
  KS_EACH_ROW (gap, profile, gpu_idle) {
    *part_for_cause(&account, gap->cause) += gap->seconds / ranks;
    charged += gap->seconds / ranks;
  }
  divide_host_time(&account, profile);
  // The last gap ends a little after the run, and estimated work has no exact place.
  for (const ks_account_part *part = ks_gpu_idle_causes; part->title; part++)
    *ks_field_in(&account, &part->field) *= fmin(ks_ratio(account.idle, charged), 1);
  account.unexplained += fmax(account.idle - charged, 0);
  return account;
}

ks_hot_spots ks_gpu_idle_functions(const ks_profile *profile, bool in_mpi) {
  ks_gpu_account account = ks_gpu_account_of(profile);
  const double *wanted = in_mpi ? &account.mpi : &account.host;
  ks_spot_tally tally = {.profile = profile};
  ks_part *parts = ks_profile_parts(profile);
  double sampled = 0;
  KS_EACH_ROW (sample, profile, gpu_idle_samples) {
    if (part_for_sample(&account, profile, parts, sample) != wanted) continue;
    sampled += sample->seconds;
    if (sample->stack != KS_NO_ROW) ks_spot_add(&tally, sample->stack, sample->seconds);
  }
  free(parts);
  ks_hot_spots spots = ks_spots_of(&tally);
  KS_EACH (spot, spots) spot->seconds *= ks_ratio(*wanted, sampled);
  return spots;
}
