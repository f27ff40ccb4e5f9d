#pragma once
#include "base/diagnostics.h"
#include "profile/profile.h"

// Reads apex_tasktree.csv, from kscope or from APEX, with the ranks below `rank_limit` added up.
bool ks_read_task_tree(ks_profile *tree, const char *path, double rank_limit, ks_error *error);
