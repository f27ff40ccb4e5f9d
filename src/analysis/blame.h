// Charges the time that ranks wait in MPI to what the late ranks did meanwhile.
#pragma once

#include "analysis/code.h"

typedef struct {
  const ks_node *node; // a kernel, copy or fence; or else
  ks_hot_spot code;
  double seconds; // more on a late rank than on the others, over the whole run
} ks_delay;

typedef struct {
  double explained; // the mean rank's waiting that the delays account for
  bool is_steady;   // the same ranks are late throughout; if not, they take turns
  ks_ranks late;
  double late_count, late_work, usual_work; // the work is of a run if steady, and else of a round
  KS_ARRAY(ks_delay) delays;                // the largest first
} ks_blame;

ks_blame ks_blame_of(const ks_profile *profile);
// Whether it accounts for enough of that much waiting to be named as the cause.
static inline bool ks_blame_explains(const ks_blame *blame, double waiting) {
  return blame->explained > 0 && blame->explained >= waiting / 3;
}
void ks_blame_free(ks_blame *blame);
