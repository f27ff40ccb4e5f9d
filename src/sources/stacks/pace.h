// How fast the main thread's core runs, which heat and its other hardware thread change.
#pragma once

#include "record/cells.h"

void ks_pace_measure(void); // safe in a signal handler
void ks_pace_tell(ks_ranks_cell *account);
