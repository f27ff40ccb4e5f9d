// For a vendor's library that exits or crashes on a machine that it does not know.
#pragma once

#include "base/compiler.h"

// Whether `attempt` returns true, in good time, when a forked child makes it.
bool ks_succeeds_in_child(bool (*attempt)(void));
