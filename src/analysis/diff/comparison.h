// What the steps of a diff share: rows, each with a measurement from every run.
#pragma once

#include "analysis/diff.h"

// Ways to total a row's time. The later ones are less open to disturbance, and miss more kinds of
// real change.
typedef enum {
  KS_ALL_CALLS,   // less the run's share of time without a core
  KS_USUAL_CALLS, // a call far longer than any of the label's real work counts as a usual one
  KS_QUICK_CALLS, // calls of like length count as the quickest of them
  KS_SLOW_CALLS,  // or as the slow ones, which agree best where the core is nearly always shared
  KS_TOTAL_COUNT
} ks_total;

typedef struct {
  double cost, self, calls;
  double totals[KS_TOTAL_COUNT];
  double error; // the standard error of a time that comes from samples
} ks_measurement;

typedef struct {
  ks_change change;
  ks_measurement *of_run;
  bool is_on_device;
  bool has_own_spread; // its totals come from its own calls, which are many
  double alike;        // the share of its time in calls of fixed sizes
} ks_diff_row;

typedef KS_ARRAY(ks_diff_row) ks_diff_rows;

// How slow the core was: the time of a cycle, and the factor that its other thread added.
typedef struct {
  double clock, sharing;
} ks_pace;

// A label with calls of fixed sizes shows how unequally a single pair of runs was disturbed.
typedef struct {
  const ks_diff_row *row;
  double disagreement; // of its usual and its quick calls on the ratio
} ks_reference;

typedef struct {
  ks_diff diff;
  bool all_sampled;   // every run had the tool stacks
  double *weights;    // of each run in its side's figures
  double *on_core;    // the share of each run that was not spent waiting for a core
  ks_pace *paces;     // of each run over the earlier side's; NULL if steady or not comparable
  double load_margin; // how far unequal load on the machine may have moved a ratio
  ks_reference references[2]; // those that disagree most
  ks_diff_row whole;
  ks_diff_rows labels;
} ks_comparison;

static inline bool ks_is_after(const ks_comparison *c, size_t run) {
  return run >= c->diff.runs.count_before;
}
static inline ks_side *ks_side_of_run(const ks_comparison *c, ks_diff_row *row, size_t run) {
  return ks_is_after(c, run) ? &row->change.after : &row->change.before;
}
static inline ks_diff_row ks_new_row(const ks_comparison *c) {
  return (ks_diff_row){.of_run = ks_zeroed(c->diff.runs.count, sizeof(ks_measurement))};
}
static inline ks_key ks_label_key(const ks_node *node, bool is_after) {
  return (ks_key){node->name, node->kind_name, is_after};
}

// Makes `labels`, and `diff.rows`, which has each label's place among them.
void ks_match_labels(ks_comparison *c, bool full_names);
// Fills in the totals of `labels` and `whole`.
void ks_total_calls(ks_comparison *c);
// Makes `diff.account`.
void ks_split_over_account(ks_comparison *c);
// Makes `diff.setup`.
void ks_compare_setups(ks_diff *diff);

// Fills in `references`.
void ks_find_references(ks_comparison *c);
// The row's figures, ratio and verdict. Frees its measurements.
ks_change ks_judge_row(const ks_comparison *c, ks_diff_row *row);
int ks_by_difference(const void *a, const void *b); // of two changes, the largest first
