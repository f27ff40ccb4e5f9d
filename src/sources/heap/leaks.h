// The blocks that are still alive, grouped by call stack and region path. These need ks_guarded.
#pragma once
#include "base/alloc.h"
#include "base/map.h"
#include "sources/heap/blocks.h"

typedef struct {
  size_t bytes, blocks;
} ks_heap_amount;

typedef struct {
  ks_heap_amount amount;
  ks_heap_block largest;
  const char *path; // empty outside every frame
} ks_heap_leak;

typedef struct {
  KS_ARRAY(ks_heap_leak) list; // the largest first
  ks_heap_amount leaked, hidden;
  ks_map roles; // for owners.h
} ks_heap_leaks;

// Empties the table of live blocks.
ks_heap_leaks ks_heap_leaks_collect(void);
void ks_heap_leaks_free(ks_heap_leaks *leaks);
