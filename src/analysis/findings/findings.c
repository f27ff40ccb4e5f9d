#include "analysis/findings/finders.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/units.h"

enum { LONGEST_NAME = 70 };
// Below any of these, fixing a fault would not be noticed.
#define LEAST_SHARE 0.05
#define LEAST_SECONDS 0.01
#define LEAST_BYTES 1e6

static ks_finder *const finders[] = {
#define KS_FINDER(identifier) ks_find_##identifier,
#include "analysis/findings/finders.def"
};

void ks_blame(ks_culprits *culprits, const ks_node *node, double seconds) {
  culprits->seconds += seconds;
  culprits->calls += node->is.calls;
  if (culprits->worst && seconds <= culprits->most) return;
  culprits->worst = node;
  culprits->most = seconds;
}

ks_finding ks_finding_about(const ks_profile *profile, const ks_culprits *culprits) {
  return (ks_finding){.seconds = ks_per_rank(profile, culprits->seconds),
                      .share = KS_MIN(ks_ratio(culprits->seconds, profile->run.elapsed_sum), 1),
                      .node = culprits->worst ? ks_index_of(profile, culprits->worst) : KS_NO_NODE};
}

const char *ks_where(ks_names *names, uint32_t node) {
  return node == KS_NO_NODE
             ? ""
             : ks_format(" in %s", ks_text_elided(ks_path_of(names, node, " > "), LONGEST_NAME));
}

const char *ks_quoted(ks_names *names, const ks_node *node) {
  return ks_format("'%s'%s", ks_text_elided(ks_name_of(names, node), LONGEST_NAME),
                   ks_where(names, node->parent));
}

static int by_share(const void *a, const void *b) {
  return ks_descending(((const ks_finding *)a)->share, ((const ks_finding *)b)->share);
}

ks_findings ks_findings_of(ks_names *names) {
  ks_findings found = {0};
  for (size_t i = 0; i < KS_COUNT(finders); i++) {
    ks_finding one = finders[i](names);
    if (one.title && one.share >= LEAST_SHARE &&
        (one.seconds >= LEAST_SECONDS || one.bytes >= LEAST_BYTES))
      KS_APPEND(found, one);
  }
  KS_SORT(found, by_share);
  found.count = KS_MIN(found.count, KS_MOST_FINDINGS);
  return found;
}
