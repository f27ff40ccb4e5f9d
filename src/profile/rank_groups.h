// Ranks that behave alike, and the folding that keeps a large job's profile small.
#pragma once

#include "profile/profile.h"

// A row's seconds outside MPI, for one of its ranks.
static inline double ks_rank_work(const ks_ranks_row *row) {
  return KS_MAX(row->elapsed - row->mpi - row->mpi_descheduled, 0) / KS_MAX(row->ranks, 1);
}

// For each row of `ranks`, the number of its group. There are at most `most`, the busiest first.
uint32_t *ks_group_ranks(const ks_profile *profile, size_t most, size_t *count);
// Adds the ranks that a row stands for, as far as they are known.
void ks_add_members(ks_ranks *members, const ks_profile *profile, const ks_ranks_row *row);
// The row that holds a rank, alone or in its group; or NULL.
const ks_ranks_row *ks_row_of_rank(const ks_profile *profile, int rank);
// Past about a thousand ranks, only the extreme ones keep rows of their own.
void ks_fold_ranks(ks_profile *profile);
