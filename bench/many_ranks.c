// many_ranks IN OUT RANKS: merges so many copies of one rank's profile, each with its own noise.
// There are 64 ranks on a node. Those of the node n3 take half as long again over every kernel.
#include "base/intern.h"
#include "profile/load.h"
#include "profile/merge.h"
#include "profile/save.h"

#include <stdio.h>

enum { RANKS_ON_NODE = 64, SLOW_NODE = 3 };

static void vary(ks_profile *one, int rank) {
  double noise = 1 + 0.1 * ks_hash_fraction(ks_hash_mix((uint64_t)rank, 1));
  double factor = rank / RANKS_ON_NODE == SLOW_NODE ? 1.5 * noise : noise;
  ks_ranks_row *account = (ks_ranks_row *)KS_ROW(one, ranks, 0);
  account->host = ks_format("n%d", rank / RANKS_ON_NODE);
  account->mpi = KS_MAX(account->mpi - (factor - 1) * account->kernels, 0);
  account->kernels *= factor;
  KS_EACH_ROW (row, one, rank_nodes)
    if (ks_is_kernel(one->nodes.at[row->node].kind))
      ((ks_rank_nodes_row *)row)->cost *= factor, ((ks_rank_nodes_row *)row)->time *= factor;
  KS_EACH (node, one->nodes)
    if (ks_is_kernel(node->kind)) node->is.time *= factor, node->is.self *= factor;
  ks_table_clear(&one->tables, KS_TABLE_placement);
  ks_profile_shift_ranks(one, rank);
}

int main(int count, char **words) {
  ks_error error = {"usage: many_ranks IN OUT RANKS"};
  ks_profile model, total = ks_profile_empty();
  bool is_good =
      count == 4 && ks_profile_load(&model, words[1], &error) &&
      (KS_ROW_COUNT(&model, ranks) == 1 || KS_FAIL(&error, "the profile must be of one rank"));
  int ranks = is_good ? (int)strtol(words[3], NULL, 10) : 0;
  for (int rank = 0; is_good && rank < ranks; rank++) {
    ks_profile one = ks_profile_empty();
    is_good = ks_profile_merge(&one, &model, &error);
    vary(&one, rank);
    one.run.world_size = ranks;
    is_good = is_good && ks_profile_merge(&total, &one, &error);
    ks_profile_free(&one);
  }
  is_good = is_good && ks_profile_save(&total, &(const char *){words[2]}, &error);
  if (is_good) ks_profile_free(&model);
  ks_profile_free(&total);
  if (!is_good) fprintf(stderr, "%s\n", error.text);
  return !is_good;
}
