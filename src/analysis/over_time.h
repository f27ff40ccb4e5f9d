// The tables of windows, as one series for each thing that took time.
#pragma once

#include "profile/profile.h"

typedef struct {
  double at[KS_WINDOWS];
} ks_by_window;

void ks_by_window_add(ks_by_window *total, const ks_by_window *more, double weight);
// How many windows the run has reached; 0 if it was not divided into any.
size_t ks_window_count(const ks_profile *profile);

// What main threads did, summed over the rows that were added. The host's part is all the rest,
// whether the thread ran or not.
typedef struct {
  ks_by_window parts[KS_PART_COUNT];
  ks_by_window rss; // the highest
} ks_activity;

void ks_activity_add(ks_activity *activity, const ks_rank_windows_row *row);

// Seconds of the mean rank. Only the costliest nodes, and stacks of host code, have any.
typedef struct {
  int64_t key; // the node or stack
  ks_by_window host, calls;
  ks_by_window device;  // here and beneath, in the windows that launched it
  ks_by_window arrived; // here alone, in those in which it was reported
} ks_history;

typedef struct {
  KS_ARRAY(ks_history) all;
  ks_map places;
  ks_by_window gpu; // the work of all these nodes
} ks_histories;

ks_histories ks_node_histories(const ks_profile *profile);
ks_histories ks_stack_histories(const ks_profile *profile);
const ks_history *ks_history_of(const ks_histories *histories, int64_t key); // or NULL
void ks_histories_free(ks_histories *histories);

// An estimate of how much of the host's part was blocked, summed over ranks as that part is.
ks_by_window ks_blocked_over_time(const ks_profile *profile, const ks_activity *all);
// All work on the mean rank's GPU. False if the nodes that have windows hold too little of it.
bool ks_gpu_work_over_time(const ks_profile *profile, ks_by_window *work);
