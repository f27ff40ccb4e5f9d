#include "sources/stacks/stacks.h"

const ks_stacks_cell *ks_stack_here(void) { return NULL; }
