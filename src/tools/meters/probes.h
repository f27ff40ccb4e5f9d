// The meters that the kernel keeps for every process, and the node's energy.
#pragma once
#include "tools/meters/column.h"

// Switches on what fills the slot. Returns NULL, or the warning's code for why it cannot be had.
const char *ks_probe_open(unsigned slot, const char *powercap_folder);
// The cheaper ones are read nearer to the frame.
void ks_probes_read(uint64_t *slots, bool is_begin);

// Moves a descriptor above those that the program is likely to use or reuse. -1 with errno set.
int ks_descriptor_set_aside(int descriptor);
// For what meters read themselves, which is not the program's input.
void ks_probes_discount(size_t bytes);
