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
// What the user's line called, if the stack ends in another package's code; or NULL.
const char *ks_package_call(const ks_profile *profile, int64_t stack);
// " in PATH" of a node, or nothing for KS_NO_NODE.
const char *ks_where(ks_names *names, uint32_t node);
const char *ks_shown_label(const char *label); // of a View or a space
// Of a node, and where it is.
const char *ks_quoted(ks_names *names, const ks_node *node);

static inline double ks_per_rank(const ks_profile *profile, double sum) {
  return sum / profile->ranks.count;
}
