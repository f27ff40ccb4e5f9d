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

void ks_loss_add(ks_loss *loss, const ks_node *node, double seconds) {
  loss->seconds += seconds;
  loss->calls += node->is.calls;
  if (loss->worst && seconds <= loss->most) return;
  loss->worst = node;
  loss->most = seconds;
}

ks_finding ks_finding_about(const ks_profile *profile, const ks_loss *loss) {
  return (ks_finding){.seconds = ks_per_rank(profile, loss->seconds),
                      .share = KS_MIN(ks_ratio(loss->seconds, profile->run.elapsed_sum), 1),
                      .node = loss->worst ? ks_index_of(profile, loss->worst) : KS_NO_NODE};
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
