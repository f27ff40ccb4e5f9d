// Telling that two runs' labels mean the same, though the back end, the compiler or the code
// differ.
#pragma once
#include "profile/profile.h"

enum { KS_LIKENESS_LEVELS = 6 };

// Nodes are alike at a level if their keys are equal. Level 0 is identity, and each is looser than
// the one before.
ks_key ks_likeness_key(const ks_node *node, int level);
// The loosest level takes a plain word such as "apply" for any type of that name, so it counts only
// if one of the labels is known to be a type.
bool ks_likeness_suffices(const ks_node *node, int level);
