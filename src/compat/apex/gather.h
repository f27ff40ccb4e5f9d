// Files that hold a piece from every rank, made without MPI: each rank leaves its pieces in a
// folder, and the last to do so joins them.
#pragma once

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/diagnostics.h"

bool ks_gather_put(const char *folder, const char *kind, int rank, const ks_buffer *piece,
                   ks_error *error);
// Counts this rank in. True for the last.
bool ks_gather_arrive(const char *folder, int world_size);
// The pieces of one kind, by rank.
ks_strings ks_gather_list(const char *folder, const char *kind);
// Joins tables, keeping the heading of the first alone.
bool ks_gather_tables(const char *folder, const char *kind, const char *path, ks_error *error);
