// A set of MPI ranks, written like "0-3,7".
#pragma once

#include "base/alloc.h"

enum { KS_MAX_RANK = 1 << 30 };

typedef struct {
  int first, last;
} ks_rank_span;

typedef struct {
  KS_ARRAY(ks_rank_span) spans; // ascending, and not touching
  int count;
} ks_ranks;

// The span must not overlap the set.
void ks_ranks_add(ks_ranks *ranks, ks_rank_span span);
bool ks_ranks_has(const ks_ranks *ranks, int rank);
void ks_ranks_include(ks_ranks *ranks, int rank); // unless it is there
// The lowest rank that is in both sets, or -1.
int ks_ranks_overlap(const ks_ranks *a, const ks_ranks *b);
bool ks_ranks_parse(ks_ranks *ranks, const char *text);
const char *ks_ranks_text(const ks_ranks *ranks);
// The ranks below world_size that are not in the set, as text.
const char *ks_ranks_missing(const ks_ranks *ranks, int world_size);

static inline int ks_ranks_first(const ks_ranks *ranks) {
  return ranks->count ? ranks->spans.at[0].first : 0;
}
static inline int ks_ranks_last(const ks_ranks *ranks) {
  return ranks->count ? ranks->spans.at[ranks->spans.count - 1].last : -1;
}
