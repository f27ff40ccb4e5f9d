#include "cli/aliases.h"

#include "cli/verbs.h"
#include "compat/apex/commands/commands.h"
#include "compat/kokkos_tools/timer_readers.h"

static int run_apex_exec(const ks_strings *words) {
  return ks_run_apex_exec(words, ks_verb_run.run);
}

const ks_alias ks_aliases[] = {
    {"kp_reader", "Prints the Kokkos Tools timer's table, for its .dat files or for profiles.",
     ks_run_timer_reader},
    {"kp_json_writer", "Prints the same as JSON.", ks_run_timer_reader},
    {"apex_exec", "Runs a program with APEX's flags, which --apex:help lists.", run_apex_exec},
    {"apex-treesummary.py", "Turns apex_tasktree.csv into text and a graph.", ks_run_tree_summary},
    {"counter_scatterplot.py", "Plots the counters of apex_exec --apex:scatter.",
     ks_run_counter_scatterplot},
    {"task_scatterplot.py", "Plots its timers.", ks_run_task_scatterplot},
    {0},
};
