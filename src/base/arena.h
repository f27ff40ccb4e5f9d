// Memory that only grows and never moves, optionally backed by a file that outlives the process.
#pragma once

#include "base/diagnostics.h"

#include <limits.h>

typedef struct {
  char *base;
  size_t used, usable, reserved;
  bool has_outgrown_file;
  char path[PATH_MAX]; // empty for private memory
} ks_arena;

// Reserves addresses for up to `limit` bytes; fewer if the process may not have so many.
bool ks_arena_open(ks_arena *arena, const char *path, size_t limit, ks_error *error);
// Zeroed memory, or NULL when the arena, its file system or the machine is full. Not thread-safe.
void *ks_arena_take(ks_arena *arena, size_t size, size_t alignment);
