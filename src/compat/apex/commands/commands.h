// The commands that come with APEX. Each takes its whole command line and returns the exit status.
#pragma once
#include "catalog/options.h"

enum { KS_APEX_FAILURE = 1 };

// `run` is the verb of that name.
int ks_run_apex_exec(const ks_strings *words, int (*run)(ks_options *, const ks_strings *));
int ks_run_tree_summary(const ks_strings *words);
int ks_run_counter_scatterplot(const ks_strings *words);
int ks_run_task_scatterplot(const ks_strings *words);
