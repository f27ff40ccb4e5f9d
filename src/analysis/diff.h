// Two sets of runs compared: what differs in their setup, and where the time went.
#pragma once
#include "analysis/account.h"
#include "analysis/setup.h"

typedef enum {
  KS_WITHIN_NOISE,
  KS_SLOWER,
  KS_FASTER,
  KS_APPEARED,
  KS_VANISHED,
  KS_UNDECIDED
} ks_verdict_of_change;

const char *ks_verdict_name(ks_verdict_of_change verdict);

// One side of a row. Figures are the mean rank's, averaged over the runs of middling length.
typedef struct {
  const char *name, *kind; // printable; NULL if no run of the side has it
  double cost, self, calls;
} ks_side;

// After over before, without what other work on the machine added, and its 98% interval. Zero if a
// side has no time.
typedef struct {
  double value, low, high;
} ks_estimate;

enum { KS_TOO_MANY_RUNS = 100 };

typedef struct {
  ks_side before, after;
  ks_estimate ratio;
  ks_verdict_of_change verdict;
  int runs_to_decide; // on each side, if the interval leaves open whether it is over the limit
  bool is_loose;      // the labels are not the same, but seem to mean the same
  const ks_account_part *part; // of a row of the account
} ks_change;

typedef KS_ARRAY(ks_change) ks_changes;

// Several values of one side are joined by " | ". Texts are printable, and empty if there is none.
typedef struct {
  ks_setup_topic topic;
  const char *key, *before, *after;
} ks_setup_change;

typedef struct {
  const char *space;
  double before, after; // the highest peak of a rank, as the median over runs
} ks_memory_change;

typedef struct {
  const ks_profile *at; // those before, and then those after
  size_t count, count_before;
} ks_compared_runs;

typedef struct {
  ks_compared_runs runs;
  const ks_profile *before, *after; // each side's run of median length
  double limit;                     // the growth that matters, as a share
  double core_speed; // in a fixed loop, after over before; 0 if it was steady or is unknown
  bool is_loaded; // time without a core is notable, and left out of the run's and labels' figures
  bool is_gate;   // the user gave that limit
  KS_ARRAY(ks_setup_change) setup;
  ks_change whole; // of the runs' elapsed times
  // Each part, of the kind "account", and after it its rows of the kind "function" or "mpi".
  ks_changes account;
  ks_changes changes; // of the labels, the largest difference first
  KS_ARRAY(ks_memory_change) memory;
  ks_memory_change process; // its resident size
  ks_map rows;              // with the next, finds the change of a label
  size_t *change_of_row;
} ks_diff;

// The limit is NAN if the user gave none.
ks_diff ks_diff_of(ks_compared_runs runs, double limit, bool full_names);
// The row that a node of either side counts in, or NULL for a mark.
const ks_change *ks_change_of(const ks_diff *diff, const ks_node *node, bool is_after);
// Whether it is surely slower, by more than the limit and by a hundredth of the run.
bool ks_is_over_limit(const ks_diff *diff, const ks_change *change);
void ks_diff_free(ks_diff *diff);

static inline const ks_side *ks_named_side(const ks_change *change) {
  return change->after.name ? &change->after : &change->before;
}
static inline double ks_difference(const ks_change *change) {
  return change->after.cost - change->before.cost;
}
static inline bool ks_is_account_part(const ks_change *change) {
  return strcmp(ks_named_side(change)->kind, "account") == 0;
}
