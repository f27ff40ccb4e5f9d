// The loops that reach a CPU's limits, in the widest vectors that it has.
#pragma once

#include "base/compiler.h"

// A loop's data is aligned to this many bytes, and is a multiple of them.
enum { KS_LOOP_GRAIN = 1024 };
enum { KS_TRAFFIC_PATTERNS = 3 };

// Returns the flops that it did, or the bytes that it loaded and stored.
typedef double ks_loop(void *data, size_t size, size_t passes);

typedef struct {
  const char *vectors;
  ks_loop *double_flops, *single_flops; // these touch no data
  ks_loop *traffic[KS_TRAFFIC_PATTERNS];
} ks_loops;

const ks_loops *ks_widest_loops(void);
