// Unified memory's faults and migrations, by the View that holds the page and the kernel that was
// running. All three are thread-safe.
#pragma once

#include "gpu/backend.h"

// Views that are allocated from now on are known by their addresses.
void ks_migrations_expect(void);
void ks_migrations_note(const ks_gpu_migration *migration);
// Places those whose kernels have been reported; with `is_last`, all.
void ks_migrations_settle(bool is_last);
