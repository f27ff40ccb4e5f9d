// Starts and stops the tools that this process was asked to run.
#pragma once

#include "runtime/chain.h"

void ks_running_tools_start(const ks_chain *chain, const ks_options *options);
void ks_running_tools_after_start(const ks_options *options);
bool ks_running_tools_need_tree(void);
bool ks_running_tools_need_times(void);
bool ks_running_tools_take_estimates(void);
void ks_running_tools_flush(void);
// Flushes too; later calls of either do nothing.
void ks_running_tools_stop(void);
