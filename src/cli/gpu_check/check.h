// kscope doctor --gpu: device timing against fence timing, on each vendor's first GPU.
#pragma once

#include "base/alloc.h"

// A program's libraries tell where the runtimes are, if the library path does not. Returns the exit
// status.
int ks_check_gpus(const ks_strings *programs);
