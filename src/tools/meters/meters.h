// Meters are read at each begin and end, and become columns of the frames' nodes.
#pragma once
#include "catalog/options.h"

// For tools as they start; each adds to the list. With `with_spread`, a column NAME also gets the
// hidden columns that ks_spread_metric names, for its single calls.
bool ks_meters_add(const char *list, bool with_spread, const ks_options *options, ks_error *error);
