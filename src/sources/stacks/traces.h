// Turns the addresses of a stack into cells of the tables `stacks` and `locations`.
#pragma once

#include "record/cells.h"

void ks_traces_start(void);
// Thread-safe, but not in a signal handler. The innermost address comes first. NULL if none is
// known.
const ks_stacks_cell *ks_trace_intern(const uintptr_t *addresses, size_t count);
// Notices libraries that were opened or closed.
void ks_traces_refresh(void);
// Safe in a signal handler.
bool ks_is_own_code(uintptr_t address);
