#pragma once
#include "base/diagnostics.h"

// For another tool as it starts: passes the kernels whose label has a match anywhere in it.
bool ks_filter_by_search(const char *pattern, ks_error *error);
