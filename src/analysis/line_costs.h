// The time at each line of the user's code, and the calls between lines. Seconds are the mean
// rank's, and texts are printable.
#pragma once

#include "analysis/account.h"
#include "analysis/code.h"
#include "analysis/over_time.h"

typedef struct {
  ks_by_window total, device, own;
} ks_line_windows;

typedef struct {
  ks_account total; // on the host, here and in all that is called from here; `elapsed` is the sum
  double device;    // likewise, on a GPU
  double own;       // the cost that belongs to no line further in
  ks_line_windows *windows; // or NULL. They miss what was too cheap to get windows
} ks_line_time;

typedef struct {
  ks_source_line line; // without a number, it stands for the rest of its function
  ks_line_time time;
  size_t charge; // numbers the last time added, so that a recursive stack adds it only once
} ks_line_cost;

// From a line to one of three things: another line, a label, or a library's function.
typedef struct {
  uint32_t from, to;   // KS_NO_ROW if it leads to no line
  const ks_node *node; // of the label; or with `to`, of the kernel that this line is inside
  const char *callee;
  double seconds, device;
  size_t charge;
} ks_line_call;

typedef struct {
  KS_ARRAY(ks_line_cost) lines; // all that the stacks name, even with no time
  KS_ARRAY(ks_line_call) calls;
} ks_line_costs;

ks_line_costs ks_line_costs_of(const ks_profile *profile);
void ks_line_costs_free(ks_line_costs *costs);
