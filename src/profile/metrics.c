#include "profile/metrics.h"

#include "base/intern.h"

#include <string.h>

const char *ks_spread_metric(const char *metric, ks_merge_rule rule) {
  return ks_format("%s (%s)", metric, rule == KS_MERGE_SUM ? "squares" : ks_merge_rule_name(rule));
}

void ks_profile_derive(ks_profile *profile) {
  KS_EACH (metric, profile->metrics) {
    if (!ks_is_quotient(metric)) continue;
    bool is_rate = strcmp(metric->divisor, KS_NODE_TIME) == 0;
    double scale = strcmp(metric->unit, "%") == 0 ? 100 : 1;
    for (uint32_t node = 0; node < profile->nodes.count; node++) {
      const double *above = ks_profile_value(profile, metric->dividend, node);
      const double *below = is_rate ? &profile->nodes.at[node].is.time
                                    : ks_profile_value(profile, metric->divisor, node);
      if (above && below && *below > 0)
        ks_profile_set_value(profile,
                             (ks_metric_value){metric->name, node, scale * *above / *below});
    }
  }
}

double *ks_own_values(const ks_profile *profile, const ks_metric *metric) {
  double *own = ks_zeroed(profile->nodes.count, sizeof *own);
  for (uint32_t node = 0; node < profile->nodes.count; node++) {
    const double *value = ks_profile_value(profile, metric->name, node);
    uint32_t parent = profile->nodes.at[node].parent;
    if (value) own[node] += *value;
    if (value && parent != KS_NO_NODE && metric->is_inclusive && metric->rule == KS_MERGE_SUM)
      own[parent] -= *value;
  }
  return own;
}
