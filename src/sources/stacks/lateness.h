// Sorts the main thread's samples by whether it had to wait in the MPI calls that came next.
#pragma once

#include "sources/stacks/sampler.h"

void ks_lateness_note(const ks_stack_sample *sample);
// Files the rounds that have ended, each with its samples.
void ks_lateness_update(void);
