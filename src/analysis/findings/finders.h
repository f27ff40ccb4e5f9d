// Each finder looks for one fault, and returns no title if it sees none.
#pragma once
#include "analysis/findings.h"

typedef ks_finding ks_finder(ks_names *names);

#define KS_FINDER(identifier, code) ks_finder ks_find_##identifier;
#include "analysis/findings/finders.def"
#undef KS_FINDER

// Some nodes that share a fault: their sum over ranks, and the one with the most.
typedef struct {
  double seconds, calls, most;
  const ks_node *worst;
} ks_loss;

void ks_loss_add(ks_loss *loss, const ks_node *node, double seconds);
// With the time at stake and the place filled in.
ks_finding ks_finding_about(const ks_profile *profile, const ks_loss *loss);
ks_finding ks_finding_of_seconds(const ks_profile *profile, double seconds); // of the mean rank
// For a loss that is known from samples: whether it is large enough to be more than their noise.
bool ks_stands_out(const ks_profile *profile, double seconds);
// The same for a loss that other programs on the cores do not stretch, and so must not hide.
bool ks_stands_out_with_a_core(const ks_profile *profile, double seconds);
// What the user's line called, if the stack ends in another package's code; or NULL.
const char *ks_package_call(const ks_profile *profile, int64_t stack);
// " in PATH" of a node, or nothing for KS_NO_NODE.
const char *ks_where(ks_names *names, uint32_t node);
const char *ks_shown_label(const char *label); // of a View or a space
// Of a node, and where it is.
const char *ks_quoted(ks_names *names, const ks_node *node);

// The Views that are made again and again, over all ranks.
typedef struct {
  double count, bytes, seconds; // the last is for making and freeing them
  ks_loss fills;                // with zeros
  const ks_holder *costliest;   // or NULL
} ks_churn;

ks_churn ks_churn_of(const ks_profile *profile, bool with_host);

// The launches of the kernel that is launched most, over all ranks. No run has more steps.
double ks_most_launches(const ks_profile *profile);
// Of those that are too short to pay for their launch, over all ranks.
double ks_gpu_time_of_short_kernels(const ks_profile *profile);
// For each node, the GPU's idle time while it copies, and in the wake-up after its work.
double *ks_gpu_idle_around(const ks_profile *profile);
bool ks_ranks_share_a_gpu(const ks_profile *profile);

static inline double ks_per_rank(const ks_profile *profile, double sum) {
  return sum / profile->ranks.count;
}
