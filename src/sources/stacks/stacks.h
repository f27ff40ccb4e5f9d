// What the tool stacks offers to other sources.
#pragma once

#include "record/cells.h"

// The calling thread's stack, for a cell's key. NULL if the tool is off. It takes a lock and about
// a microsecond, so callers keep the answer.
const ks_stacks_cell *ks_stack_here(void);
