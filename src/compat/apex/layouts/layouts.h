// APEX's layouts.
#pragma once
#include "compat/apex/tree.h"
#include "report/report.h"

// For a tree from ks_apex_tree.
void ks_put_task_tree(ks_buffer *out, const ks_profile *tree);

static inline double ks_apex_available(const ks_run *run) {
  return run->elapsed * KS_MAX(KS_MIN(run->threads, run->cores ? run->cores : run->threads), 1);
}
