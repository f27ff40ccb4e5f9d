// A file of patterns, one to a line, as any editor may have saved it.
#pragma once

#include "base/diagnostics.h"

// The pattern is interned.
typedef void ks_pattern_taker(const char *path, int line, const char *pattern);

bool ks_pattern_file_read(const char *path, ks_pattern_taker *take, ks_error *error);
