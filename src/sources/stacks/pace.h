// How fast the main thread's core runs, which heat and other work on the processor change.
#pragma once

#include "record/cells.h"

void ks_pace_measure(void); // safe in a signal handler
void ks_pace_tell(ks_ranks_cell *account);
