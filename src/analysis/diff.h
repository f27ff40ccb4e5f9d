// Two runs compared, label by label.
#pragma once
#include "profile/profile.h"

typedef enum {
  KS_WITHIN_NOISE,
  KS_SLOWER,
  KS_FASTER,
  KS_APPEARED,
  KS_VANISHED
} ks_verdict_of_change;

const char *ks_verdict_name(ks_verdict_of_change verdict);

// One run's side of a row: all the labels that were matched to it. Times are the mean rank's.
typedef struct {
  const char *name, *kind; // printable; NULL if the run has no such label
  double cost, self, calls;
  double error; // the standard error of `cost`, from the scatter of its calls
} ks_side;

typedef struct {
  ks_side before, after;
  ks_verdict_of_change verdict;
  bool is_loose; // the labels are not the same, but seem to mean the same
  bool is_kernel;
} ks_change;

typedef struct {
  const char *space;
  double before, after; // the highest peak of a rank
} ks_memory_change;

typedef struct {
  const ks_profile *before, *after;
  ks_change whole;             // of the runs' elapsed times
  KS_ARRAY(ks_change) changes; // the largest difference first
  KS_ARRAY(ks_memory_change) memory;
  ks_map rows;
} ks_diff;

ks_diff ks_diff_of(const ks_profile *before, const ks_profile *after, bool full_names);
// The row that a node of either profile counts in, or NULL for a mark.
const ks_change *ks_change_of(const ks_diff *diff, const ks_node *node, bool is_after);
void ks_diff_free(ks_diff *diff);
